import { join } from "node:path"
import { describe, it } from "@effect/vitest"
import { type Engine, makeRunner, type Prompt } from "@untether/core"
import { ENGINES } from "@untether/engines"
import { Effect } from "effect"
import { copyIn, FINDINGS, type Open, RECALL, scenariosOf } from "../src/conformance.ts"
import { AGENTS, type Agent, folderOf, makeStage } from "../src/live/index.ts"

const DONE = "[[say: Done.]]"

/** What the model does for each prompt of a scenario. Any other prompt is `Say: …`. */
const scriptsFor = (project: string): Readonly<Record<string, string>> => ({
  tools: `[[bash: echo hi]] [[write: ${join(project, "a.txt")} | a]] ${DONE}`,
  talkative: `[[aside: Looking.]] [[bash: echo 1]] [[and]] [[bash: echo 2]] [[aside: ${FINDINGS}]] [[bash: echo 3]] ${DONE}`,
  error: "[[fail: 401]]",
  cancel: "[[bash: sleep 30]]",
  "approval-allowed": `[[bash: touch made.txt]] ${DONE}`,
  "approval-denied": `[[bash: touch made.txt]] ${DONE}`,
  question: `[[ask: Which colour? | Red | Blue]] [[sleep: 1000]] ${DONE}`,
  plan: `[[plan: Step one]] ${DONE}`,
  steer: "[[bash: sleep 2]]",
})

/** Gemini's plan is a file whose path only a real model would know. Codex's answered question is a new prompt. */
const UNSCRIPTABLE = ["gemini plan", "codex question"]

const OPTIONS: Readonly<Record<string, object>> = { claude: { use_api_billing: true }, gemini: { skip_trust: true } }

const suite = (agent: Agent, engine: Engine) => {
  for (const [name, { check }] of scenariosOf(engine))
    it.scopedLive.skipIf(UNSCRIPTABLE.includes(`${agent.id} ${name}`))(name, () =>
      Effect.gen(function* () {
        const { project, place } = yield* makeStage({ agent })
        const { env } = place
        const runner = yield* makeRunner(engine, {
          env,
          allow: { names: Object.keys(env) },
          options: OPTIONS[agent.id],
        })
        const said = ({ text }: Prompt) => ({
          text: text.replace(/^Say: (.*)/, "$1 [[say: $1]]").replace(RECALL, "[[history]]"),
        })
        const script = scriptsFor(project)[name]
        const open: Open = ({ resume, level = "full" } = {}) =>
          Effect.map(runner.open({ cwd: project, resume, settings: { level } }), (session) => ({
            ...session,
            run: (prompt) => session.run(script ? { text: script } : said(prompt)),
            steer: (prompt) => session.steer(said(prompt)),
          }))
        yield* check(open, engine, copyIn(runner, project))
      }),
    )
}

for (const agent of AGENTS) {
  const engine = ENGINES.find(({ id }) => id === agent.id)
  if (engine && folderOf(agent)) describe(agent.id, () => suite(agent, engine))
  else it.skip(`${agent.id} is not on PATH`)
}
