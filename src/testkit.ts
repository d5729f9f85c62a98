/** `untether/testkit`: for testing engines, commands and transports, under any test runner. */
export { makeMemoryChat } from "@untether/local/memory-chat"
export { conformance } from "@untether/testkit/conformance"
export { assertLawful } from "@untether/testkit/contract"
export { readRecording, replay } from "@untether/testkit/replay"
export { scriptedEngine } from "@untether/testkit/scripted-engine"
export { makeFakeTelegram, OWNER, serveFakeTelegram, TOKEN } from "@untether/testkit/telegram/index"
export { makeTestBridge, startTestBridge } from "@untether/testkit/test-bridge"
