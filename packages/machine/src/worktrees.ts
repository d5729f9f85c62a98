import * as Rpc from "@effect/rpc/Rpc"
import { Schema } from "effect"
import { WorkspaceFailure as error } from "./errors.ts"

/** What `git check-ref-format --branch` refuses, without the cost of starting git for each prompt. */
export const BAD_BRANCH_NAME = /^(HEAD|@|)$|^-|(^|\/)[./]|[./]$|\.lock(\/|$)|\.\.|@\{|[~^:?*[\\]|[^!-~\P{ASCII}]/u

export const Checkout = Schema.Struct({
  path: Schema.String,
  /** Absolute, or relative to `path`. */
  worktreesDir: Schema.String,
  base: Schema.optional(Schema.String),
  branch: Schema.optional(Schema.String),
  /** Fail rather than make a worktree. */
  existingOnly: Schema.optional(Schema.Boolean),
})
export type Checkout = typeof Checkout.Type

export const Repository = Schema.Struct({ path: Schema.String, base: Schema.optional(Schema.String) })
export type Repository = typeof Repository.Type

export const Reach = Schema.Struct({
  directory: Schema.String,
  /** Files in `directory`. */
  paths: Schema.Array(Schema.String),
  /** The directories of other runs. */
  others: Schema.Array(Schema.String),
})
export type Reach = typeof Reach.Type

export const Mentions = Schema.Struct({
  ...Checkout.pick("path", "worktreesDir", "branch").fields,
  /** Without their `@`. */
  words: Schema.Array(Schema.String),
})
export type Mentions = typeof Mentions.Type

export const WORKTREE_CALLS = [
  /** The run directory: the project's own, or the branch's worktree, which is made unless it is there. */
  Rpc.make("DirectoryFor", { payload: Checkout, success: Schema.String, error }),
  Rpc.make("IsDirectory", { payload: { path: Schema.String }, success: Schema.Boolean, error }),
  /** Those that name something in the project or that branch's worktree, and no branch. */
  Rpc.make("Mentions", { payload: Mentions, success: Schema.Array(Schema.String), error }),
  Rpc.make("Branches", { payload: { path: Schema.String }, success: Schema.Array(Schema.String), error }),
  /** The main checkout, even from one of its worktrees, and what new branches would start from. */
  Rpc.make("DescribeRepository", { payload: { cwd: Schema.String }, success: Repository, error }),
  /** Which of these files the other runs could change. */
  Rpc.make("WithinReach", { payload: Reach, success: Schema.Array(Schema.String), error }),
] as const
