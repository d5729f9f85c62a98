import { answers } from "./answers.ts"
import { chats } from "./chats.ts"
import { cli } from "./cli.ts"
import { events, stream } from "./events.ts"
import { history } from "./history.ts"
import { branch, undo } from "./review.ts"
import { jobs, sh } from "./shell.ts"
import { idle, turns } from "./turns.ts"

export const SCALE = [events, stream, answers, branch, undo, history, sh, jobs, cli, chats, turns, idle]
