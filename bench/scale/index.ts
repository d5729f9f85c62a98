import { answers } from "./answers.ts"
import { chats } from "./chats.ts"
import { cli } from "./cli.ts"
import { events, library } from "./events.ts"
import { history } from "./history.ts"
import { idle, turns } from "./turns.ts"

export const SCALE = [library, events, answers, chats, history, turns, idle, cli]
