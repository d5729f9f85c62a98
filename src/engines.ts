/** `untether/engines`: the built-in engines. */
export { acpEngine, amp, claude, codex, ENGINES, gemini, opencode, pi } from "@untether/engines"
