import { basename } from "node:path"
import { Database, Delivery, newId, type Origin, onMachine, Router, workspaceFor } from "@untether/bridge/api"
import { type Piece, paragraphs } from "@untether/chat"
import { Configuration } from "@untether/config"
import type { GitFolder } from "@untether/machine"
import { Effect, FiberMap } from "effect"
import { type Destination, post } from "../destination.ts"
import { gitFolderOf } from "../review/folder.ts"
import { card, type PullRequestNews, worktreeList } from "./card-view.ts"
import { records } from "./records.ts"

const MOST_WORKTREES = 30

/** An old button never brings back a worktree that was removed. */
export const folderOf = Effect.fnUntraced(function* (origin: Origin) {
  const router = yield* Router
  yield* router.requireUnmoved(origin)
  return yield* gitFolderOf((yield* router.folderOf(origin, { existingOnly: true })).directory, origin)
})

const nameOf = Effect.fnUntraced(function* (origin: Origin, { directory }: GitFolder) {
  const config = yield* (yield* Configuration).current
  return (config.projects[origin.project ?? ""]?.alias ?? basename(directory)) + onMachine(config, origin)
})

/** Stores a folder under an id for buttons to carry. */
export const keepCard = Effect.fnUntraced(function* (chat: string, origin: Origin) {
  const id = newId()
  return yield* Effect.as((yield* records).cards.set(chat, id, origin), id)
})

export const makeCards = Effect.gen(function* () {
  const delivery = yield* Delivery
  const asking = yield* FiberMap.make<string>()
  const inBackground = yield* FiberMap.runtime(asking)()

  /**
   * Shows a folder's card, below `above`. GitHub is slow, so the pull request is added once `gh` has answered. A card
   * that is drawn again keeps its `id`, so that an earlier answer cannot overwrite it.
   */
  const show = Effect.fnUntraced(function* (
    { once, ...envelope }: Destination,
    origin: Origin,
    { above, id: known }: { readonly above?: Piece; readonly id?: string } = {},
  ) {
    const { chat } = envelope.to
    const workspace = yield* workspaceFor(origin)
    const folder = yield* folderOf(origin)
    const status = yield* workspace.readBranch(folder)
    const where = yield* nameOf(origin, folder)
    const id = known ?? (yield* keepCard(chat, origin))
    const draw = (news?: PullRequestNews) => {
      const { body, buttons } = card(id, where, status, news)
      return { body: paragraphs(above, body), buttons }
    }
    yield* FiberMap.remove(asking, id)
    const receipt = yield* once(delivery.post({ ...envelope, ...draw(), origin }))
    if (!status.hasGh || status.head.branch === undefined || !status.base) return
    const addPullRequest = Effect.gen(function* () {
      const news = yield* Effect.catchAll(workspace.readPullRequest(folder), ({ message }) => Effect.succeed(message))
      const [messageId, ...more] = yield* receipt
      const differs = JSON.stringify(draw(news)) !== JSON.stringify(draw())
      if (messageId !== undefined && more.length === 0 && differs) yield* delivery.revise(chat, messageId, draw(news))
    })
    inBackground(id, Effect.interruptible(addPullRequest))
  })

  return { show }
})
export type Cards = Effect.Effect.Success<typeof makeCards>

export const showWorktrees = Effect.fnUntraced(function* (destination: Destination, origin: Origin) {
  const { machine, project } = origin
  const folder = yield* folderOf(origin)
  const all = yield* (yield* workspaceFor(origin)).listWorktrees(folder)
  const listed = yield* Effect.forEach(all.slice(0, MOST_WORKTREES), (worktree) => {
    const { reach } = worktree
    const branch = typeof reach === "object" ? reach.name : undefined
    const kept = reach ? keepCard(destination.to.chat, { machine, project, branch }) : Effect.succeed(undefined)
    return Effect.map(kept, (cardId) => ({ ...worktree, cardId }))
  }).pipe((yield* Database).transaction)
  yield* post(destination, worktreeList(yield* nameOf(origin, folder), listed, all.length - listed.length))
})
