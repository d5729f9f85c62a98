export { type Call, type FakeTelegram, type Fault, makeFakeTelegram } from "./fake.ts"
export { serveFakeTelegram } from "./server.ts"
export type { UserSide } from "./user.ts"
export { BOT, type FakeMessage, type FakeUser, OWNER, TOKEN } from "./world.ts"
