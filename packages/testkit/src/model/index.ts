export { type Seen, THINKING } from "./script.ts"
export { type ModelTurn, type ScriptedModel, serveModel } from "./server.ts"
