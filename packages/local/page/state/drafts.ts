// What is being written in each topic. It is kept in the browser, files and all, so that a reload loses nothing.
import { computed, signal } from "@preact/signals"
import { createStore, del, entries, set } from "idb-keyval"
import { overLimit } from "../../src/page-rules.ts"
import { openTopic } from "./place.ts"
import { toast } from "./toast.ts"

export interface Draft {
  readonly text: string
  readonly replyTo?: string | undefined
  readonly files: ReadonlyArray<File>
}

export const NO_DRAFT: Draft = { text: "", replyTo: undefined, files: [] }

const store = createStore("drafts", "drafts")
const drafts = signal<Readonly<Record<string, Draft>>>({})

const draftIn = (topic = "") => drafts.value[topic] ?? NO_DRAFT
export const draft = computed(() => draftIn(openTopic.value))

const merge = (topic: string, change: Partial<Draft>) => {
  drafts.value = { ...drafts.value, [topic]: { ...draftIn(topic), ...change } }
}

export const loadDrafts = async () => {
  for (const [[topic, field], value] of await entries<[string, keyof Draft]>(store)) merge(topic, { [field]: value })
}

/** Each field is stored apart, so that a key press does not write the files again. */
export const revise = (change: Partial<Draft>, topic = openTopic.value ?? "") => {
  merge(topic, change)
  for (const [field, value] of Object.entries(change))
    (value?.length ? set([topic, field], value, store) : del([topic, field], store)).catch(() =>
      toast("The browser could not keep this draft, so a reload would lose it."),
    )
}

/** Puts a message that was not sent ahead of whatever has been written since. */
export const restore = ({ text, replyTo, files }: Draft) => {
  const now = draft.value
  revise({
    text: [text, now.text].filter(Boolean).join("\n"),
    replyTo: now.replyTo ?? replyTo,
    files: [...files, ...now.files],
  })
}

/** Says why not, if it does not. */
export const fits = ({ text, files }: Draft) => {
  const problem = overLimit(
    text,
    files.map(({ size }) => size),
  )
  if (problem) toast(problem)
  return !problem
}

/** Files are copied at once, so that one which is later changed or removed can still be sent. */
export const attach = async (chosen: ReadonlyArray<File>) => {
  const topic = openTopic.value ?? ""
  if (!fits({ text: "", files: [...draft.value.files, ...chosen] })) return
  for (const file of chosen) {
    const bytes = await file
      .arrayBuffer()
      .catch(() => toast(`${file.name} could not be read. If it is a folder, zip it.`))
    if (bytes) revise({ files: [...draftIn(topic).files, new File([bytes], file.name, { type: file.type })] }, topic)
  }
}
