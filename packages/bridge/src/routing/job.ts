import { type Address, addressKey, gist } from "@untether/chat"
import { Permissions, Prompt, withBackground } from "@untether/core"
import { Schema } from "effect"
import { engineKey, machineOf } from "../store/keys.ts"
import { OwnFolder, type RunOrigin } from "../store/origins.ts"
import { Place } from "./place.ts"

export const SessionChoice = Schema.Union(
  /** The owner's stored session as it stands when the job's turn comes; a new one if there is none, or no owner. */
  Schema.TaggedStruct("Stored", {}),
  Schema.TaggedStruct("New", {}),
  Schema.TaggedStruct("Given", {
    sessionId: Schema.String,
    fork: Schema.optional(Schema.Boolean),
    /** Keep trying for a while if another program holds the session. */
    patient: Schema.optional(Schema.Boolean),
  }),
  /** The one that another run had, which may not be known yet. */
  Schema.TaggedStruct("OfRun", { runId: Schema.String }),
  /** The engine's latest in the directory, wherever it was begun. */
  Schema.TaggedStruct("Latest", {}),
)
export type SessionChoice = typeof SessionChoice.Type

/** All that decides what a turn may do unasked. */
export const Allowance = Schema.Struct({ permissions: Permissions, strict: Schema.Boolean, askEdits: Schema.Boolean })
export type Allowance = typeof Allowance.Type

/** The run at the end of a conversation that a new session carries on. Only a `copy` holds that conversation itself. */
export const Predecessor = Schema.Struct({
  runId: Schema.String,
  because: Schema.Literal("limit", "reply", "edit", "copy"),
})
export type Predecessor = typeof Predecessor.Type

/** A typed `@word` that was taken for a branch while its machine could not be asked. */
export const Guess = Schema.Struct({
  /** What else it could be, such as `a file`. */
  mayBe: Schema.optional(Schema.String),
  /** How the job differs if it is no branch. `word` is absent from a job that only followed the one that had it. */
  otherwise: Schema.Struct({
    branch: Schema.optional(Schema.String),
    session: Schema.optional(SessionChoice),
    word: Schema.optional(Schema.String),
  }),
})
export type Guess = typeof Guess.Type

const Unplaced = Schema.Struct({
  guess: Schema.optional(Guess),
  /** Its topic is to follow it to its branch, if that is still bound to this one. */
  rebinds: Schema.optional(Schema.Struct({ from: Schema.optional(Schema.String) })),
})

/** A prompt, with all that was decided about where it runs. Its settings are read when its turn comes. */
export const Job = Schema.Struct({
  id: Schema.String,
  place: Place,
  /** The message that its progress and answer reply to. */
  replyTo: Schema.optional(Schema.String),
  /** Whichever session runs becomes this owner's stored one. */
  owner: Schema.optional(Schema.String),
  /** Absent for the bridge's own. */
  machine: Schema.optional(Schema.String),
  engine: Schema.String,
  project: Schema.optional(Schema.String),
  branch: Schema.optional(Schema.String),
  folder: Schema.optional(OwnFolder),
  directory: Schema.String,
  /** Its machine was away, so `directory` is only the project's path as written, until the machine has been asked. */
  unplaced: Schema.optional(Unplaced),
  session: SessionChoice,
  prompt: Prompt,
  /** The part of the prompt that was typed, which editing the message replaces. */
  typed: Schema.optional(Schema.String),
  /** What else its message had: the directives around `typed`, and how many of the prompt's first images. */
  written: Schema.optional(Schema.Struct({ directives: Schema.String, images: Schema.Number })),
  predecessor: Schema.optional(Predecessor),
  /** A line that names its sender, in a session that several people can write to. */
  speaker: Schema.optional(Schema.String),
  /** What started it when no person did, as the footer shows it: `⏰ cron:nightly`. */
  trigger: Schema.optional(Schema.String),
  /** Beats the chat's own level. */
  permissions: Schema.optional(Permissions),
  /** The most that it may be allowed, whatever is chosen by the time that it runs. */
  ceiling: Schema.optional(Allowance),
  /** Built from a payload, so unless it has `permissions` it gets `edits` at most. */
  untrusted: Schema.optional(Schema.Boolean),
  approvesPlan: Schema.optional(Schema.Boolean),
  /** The run that it takes up part-way, and the start of what was typed for that. */
  unfinished: Schema.optional(Schema.Struct({ runId: Schema.String, task: Schema.String })),
})
export type Job = typeof Job.Type

/** For a message about a job, whose session may not be known yet. */
export const originOf = ({ id: runId, machine, engine, project, branch, folder }: Job): RunOrigin => ({
  runId,
  machine,
  engine,
  project,
  branch,
  ...(folder && { folder }),
})

export const sessionKeyOf = ({
  place,
  owner,
  directory,
  engine,
  ...job
}: Pick<Job, "place" | "owner" | "machine" | "directory" | "engine">) =>
  owner === undefined ? undefined : { chat: place.at.chat, owner, machine: machineOf(job), directory, engine }

/** Names a session's last user to the worker, so that `/cancel` and `/new` can find their idle sessions. */
export const tenantOf = ({ place, owner = "" }: Pick<Job, "place" | "owner">) => `${addressKey(place.at)} ${owner}`

export const addressOfTenant = (tenant: string): Address => {
  const [, chat = "", topic] = /^(.*?)\/(\S+)? /.exec(tenant) ?? []
  return { chat, topic }
}

/** Jobs in one lane run in order. A new session has no id yet, so an owner's lane goes by directory and engine. */
export const laneOf = (job: Job): string => {
  if (job.owner !== undefined) return JSON.stringify(sessionKeyOf(job))
  return job.session._tag === "Given" ? engineKey(job, job.session.sessionId) : job.id
}

/** What a lane becomes when its chat gets a new id. Only an owner's lane names a chat. */
export const laneInChat = (lane: string, from: string, to: string): string =>
  lane.replace(`{"chat":${JSON.stringify(from)},`, () => `{"chat":${JSON.stringify(to)},`)

/** A job in the same place, without all that belonged to the first one's own message. */
export const followUp = (job: Job, session: SessionChoice, prompt: Prompt): Job => ({
  ...job,
  session,
  prompt,
  typed: undefined,
  written: undefined,
  predecessor: undefined,
  speaker: undefined,
  approvesPlan: undefined,
  unfinished: undefined,
})

/** A job in the same place and session, for what comes next. */
export const sequel = (job: Job, sessionId: string, text: string): Job =>
  followUp(job, { _tag: "Given", sessionId }, { text })

/** The job under its chat's present id. The message that it replied to stayed behind with the old one. */
export const inChat = (job: Job, chat: string): Job =>
  chat === job.place.at.chat
    ? job
    : { ...job, place: { ...job.place, at: { ...job.place.at, chat } }, replyTo: undefined }

/** The words that a person knows a job by. */
export const taskOf = ({ typed, unfinished, prompt }: Job) => typed ?? unfinished?.task ?? prompt.text

/** What a list calls it: its task, after what started it. A stranger's payload is no title. */
export const titleOf = (job: Job) =>
  [job.trigger, !(job.trigger && job.untrusted) && taskOf(job)].filter(Boolean).join(" · ")

const LONGEST_TASK = 500

/** `why` is a sentence that tells the agent what stopped it. */
export const carryOnPrompt = (why: string) => `${why} Check what has been done already, then finish the task.`

/** A job that takes up one which stopped part-way. */
export const carryOn = (job: Job, sessionId: string, why: string): Job => {
  const task = job.typed === undefined ? job.unfinished?.task : gist(job.typed, LONGEST_TASK)
  return {
    ...sequel(job, sessionId, carryOnPrompt(why)),
    unfinished: task === undefined ? undefined : { runId: job.id, task },
  }
}

/** Adds to a prompt what the user did not type, which must not act as a command. */
export const withContext = (prompt: Prompt, material: Prompt): Prompt => ({
  text: [prompt.text, material.text].filter(Boolean).join("\n\n"),
  images: [...(prompt.images ?? []), ...(material.images ?? [])],
  literal: prompt.literal || material.text !== "",
})

/** The prompt as an engine gets it. The speaker comes last, where nothing that they type can follow it. */
export const signedPrompt = ({ prompt, speaker }: Job, background?: string): Prompt => {
  const whole = background ? withBackground(prompt, background) : prompt
  return speaker === undefined ? whole : { ...whole, text: `${whole.text}\n\n${speaker}` }
}

/** A terminal has permissions of its own, so nothing goes there that has a limit, or that no person has just sent. */
export const mayJoinDesk = ({ trigger, untrusted, permissions, ceiling }: Job): boolean =>
  (trigger ?? permissions ?? ceiling) === undefined && !untrusted
