import { type Command, describeContext, type Run, Runs } from "@untether/bridge/api"
import {
  type Address,
  bold,
  code,
  dotted,
  duration,
  gist,
  inline,
  lines,
  link,
  type Piece,
  paragraphs,
  Transport,
} from "@untether/chat"
import { Configuration } from "@untether/config"
import type { Request } from "@untether/core"
import { Clock, Effect } from "effect"
import { scheduledIn } from "../schedule/waiting.ts"
import { runningIn } from "./running.ts"

const describeRequest = (request: Request): Piece => {
  if (request.kind === "approval") return inline("🔐 ", code(gist(request.subject, 160)))
  return request.kind === "plan" ? "📋 a plan to approve" : `❓ ${gist(request.questions[0]?.text ?? "", 160)}`
}

const section = (title: string, entries: ReadonlyArray<Piece>) => entries.length > 0 && lines(bold(title), ...entries)

export const status: Command = {
  name: "status",
  description: "What waits for me, runs or is scheduled",
  onText: Effect.fnUntraced(function* ({ place }) {
    const { chat } = place.at
    const config = yield* (yield* Configuration).current
    const transport = yield* Transport
    const now = yield* Clock.currentTimeMillis
    const runs = (yield* Runs).all().filter(({ job }) => job.place.at.chat === chat)
    const scheduled = yield* scheduledIn(chat)
    const running = yield* runningIn(chat)

    const bullet = (text: string, at: Address, messageId: string | undefined) => {
      const url = messageId && transport.linkTo(at, messageId)
      return inline("• ", url ? link(text, url) : text)
    }
    const entry = ({ job, status: { messageId, startedAt, permissions }, waitingOn }: Run) => {
      const title = gist(job.trigger ?? job.typed ?? job.prompt.text, 48) || "background work"
      const facts = dotted(
        job.engine,
        describeContext(config, job),
        permissions,
        startedAt !== undefined && duration(now - startedAt),
      )
      return lines(
        inline(bullet(title, job.place.at, messageId ?? job.replyTo), " · ", code(facts)),
        ...waitingOn.map((request) => inline("   ", describeRequest(request))),
      )
    }
    const inState = (...states: ReadonlyArray<Run["state"]>) =>
      runs.filter(({ state }) => states.includes(state)).map(entry)
    const list = paragraphs(
      section("Waiting for you", inState("waiting")),
      section("Running", [
        ...inState("starting", "working"),
        ...running.map(({ text, at, messageIds, startedAt }) =>
          inline(bullet(gist(text, 48), at, messageIds[0]), " · ", code(duration(now - startedAt))),
        ),
      ]),
      section("Queued", inState("queued")),
      section(
        "Scheduled",
        scheduled.map(({ text, at, messageId }) => bullet(text, at, messageId)),
      ),
    )
    return list.text ? list : "Nothing is waiting, running or scheduled here."
  }),
}
