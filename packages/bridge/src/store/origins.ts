import { Duration, Schema } from "effect"
import { LIMITS } from "../limits.ts"
import { collection } from "./collection.ts"

/** Where a session runs that began in a terminal, if that is not its project's or branch's own folder. */
export const OwnFolder = Schema.Struct({ machine: Schema.optional(Schema.String), directory: Schema.String })
export type OwnFolder = typeof OwnFolder.Type

/** The folder, and perhaps the run, that one of our messages tells of, so that a reply to it goes on from there. */
export const Origin = Schema.Struct({
  runId: Schema.optional(Schema.String),
  machine: Schema.optional(Schema.String),
  /** Without one, a reply goes to the session that the folder's next message would continue. */
  engine: Schema.optional(Schema.String),
  project: Schema.optional(Schema.String),
  branch: Schema.optional(Schema.String),
  folder: Schema.optional(OwnFolder),
  /** Absent while the run is under way: the run itself knows it by the time a reply gets its turn. */
  sessionId: Schema.optional(Schema.String),
  /** What the message shows, for the `onReply` hook. A feature begins it with a name of its own: `diff:…`. */
  about: Schema.optional(Schema.String),
  /** The request whose card it is, or is part of. */
  cardId: Schema.optional(Schema.String),
})
export type Origin = typeof Origin.Type

export const RunOrigin = Schema.Struct({ ...Origin.fields, runId: Schema.String, engine: Schema.String })
export type RunOrigin = typeof RunOrigin.Type

/** The `about` of a run's own messages. */
export const ABOUT = { answer: "answer", progress: "progress", request: "request" } as const

/** By chat and message id. */
export const origins = collection("origins", Origin, Duration.days(LIMITS.historyDays))
