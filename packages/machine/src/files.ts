import * as Rpc from "@effect/rpc/Rpc"
import { Schema } from "effect"
import { WorkspaceFailure as error } from "./errors.ts"

/** A directory that paths may not leave, and what may not be touched inside it. */
export const Fence = Schema.Struct({
  root: Schema.String,
  denyGlobs: Schema.Array(Schema.String),
  /** Opens the bridge's own files and folders, which are otherwise denied. Only for paths that the config names. */
  allowPrivate: Schema.optional(Schema.Boolean),
})
export type Fence = typeof Fence.Type

const Fenced = Schema.Struct({ ...Fence.fields, path: Schema.String })

export const Entry = Schema.Struct({
  /** Relative to the root. */
  path: Schema.String,
  name: Schema.String,
  kind: Schema.Literal("file", "directory"),
  /** In bytes; 0 for a directory. */
  size: Schema.Number,
})
export type Entry = typeof Entry.Type

/** How many entries a listing holds. */
export const PAGE = 20

export const Browse = Schema.Struct({ ...Fenced.fields, offset: Schema.optional(Schema.NonNegativeInt) })
export type Browse = typeof Browse.Type

export const Listing = Schema.TaggedStruct("Listing", {
  path: Schema.String,
  /** One page, directories first. */
  entries: Schema.Array(Entry),
  total: Schema.Number,
})
export const Preview = Schema.TaggedStruct("Preview", {
  file: Entry,
  /** Absent for a binary file. */
  text: Schema.optional(Schema.String),
  truncated: Schema.Boolean,
})

export const Upload = Schema.Struct({
  ...Fenced.fields,
  /** The sender's name for the file, however odd. When it is given, `path` is the directory to put it in. */
  name: Schema.optional(Schema.String),
  /** Replace an existing file instead of choosing a free name. */
  force: Schema.optional(Schema.Boolean),
  mostBytes: Schema.Number,
})
export type Upload = typeof Upload.Type

export const Download = Schema.Struct({ ...Fenced.fields, mostBytes: Schema.Number })
export type Download = typeof Download.Type

const Outbox = Schema.Struct({ ...Fence.fields, folder: Schema.String })
export type Outbox = typeof Outbox.Type

export const OutboxRequest = Schema.Struct({
  ...Outbox.fields,
  /** When the run began, by the machine's clock. Older entries are left alone and not mentioned. */
  since: Schema.Number,
  mostFiles: Schema.Number,
  mostBytes: Schema.Number,
  directories: Schema.Literal("off", "zip"),
})
export type OutboxRequest = typeof OutboxRequest.Type

/** `mark` tells later whether it is still what was sent. */
export const OutboxItem = Schema.Struct({ ...Entry.fields, mark: Schema.String })
export type OutboxItem = typeof OutboxItem.Type

export const OutboxContents = Schema.Struct({
  send: Schema.Array(OutboxItem),
  /** Each message is a whole sentence that names its entry. */
  skipped: Schema.Array(Schema.Struct({ name: Schema.String, message: Schema.String })),
})
export type OutboxContents = typeof OutboxContents.Type

export const Delivered = Schema.Struct({ ...Outbox.fields, delivered: Schema.Array(OutboxItem) })
export type Delivered = typeof Delivered.Type

const uploadId = Schema.String
const Bytes = Schema.Uint8ArrayFromSelf

export const FILE_CALLS = [
  /** Fails if no transfer can use this directory. */
  Rpc.make("CheckFence", { payload: Fence, error }),
  /** Whether a path really leads into a folder. Neither need exist. */
  Rpc.make("LeadsInto", { payload: { folder: Schema.String, path: Schema.String }, success: Schema.Boolean, error }),
  /** A page of a directory, or the start of a file. */
  Rpc.make("Browse", { payload: Browse, success: Schema.Union(Listing, Preview), error }),
  /** What `Download` would send, and under what name. */
  Rpc.make("DescribeDownload", { payload: Download, success: Entry, error }),
  /** A file's bytes, or a directory's as a zip archive. */
  Rpc.make("Download", { payload: Download, success: Bytes, error, stream: true }),

  /** Opens a draft beside the file's place. One that is left alone for ten minutes is removed. */
  Rpc.make("OpenUpload", { payload: { uploadId, ...Upload.fields }, error }),
  Rpc.make("WriteUpload", { payload: { uploadId, offset: Schema.NonNegativeInt, bytes: Bytes }, error }),
  /** Gives the draft its name, and says where it went. A repeat gives the same answer. */
  Rpc.make("CommitUpload", { payload: { uploadId }, success: Entry, error }),
  Rpc.make("AbortUpload", { payload: { uploadId }, error }),

  /** Epoch milliseconds, by the clock that dates the machine's files. */
  Rpc.make("Now", { success: Schema.Number, error }),
  /**
   * What the agent left to be sent. Directories that are not zipped are set aside, so a repeat with the same `callId`
   * gives the first answer.
   */
  Rpc.make("CollectOutbox", {
    payload: { callId: Schema.String, ...OutboxRequest.fields },
    success: OutboxContents,
    error,
  }),
  /** Removes what was delivered, unless it has changed since, and then the outbox if it is empty. */
  Rpc.make("ClearOutbox", { payload: Delivered, error }),
  /** Has git ignore the outbox, if it is in a repository. */
  Rpc.make("HideOutbox", { payload: Outbox, error }),
] as const
