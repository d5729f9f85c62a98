// Finds marked processes on macOS. `ps -E` prints each one's environment after its command, but not that of a system
// program such as /bin/zsh. So one that shows no mark has its process group's, or its parent's.
import { execFile } from "node:child_process"
import { promisify } from "node:util"
import { PS_COLUMNS, PS_OPTIONS, readPs } from "./ps.ts"

export type Marks = Array<readonly [pid: number, mark: string]>

export type RunPs = (args: ReadonlyArray<string>) => Promise<string>

const runPs: RunPs = async (args) => (await promisify(execFile)("/bin/ps", args, PS_OPTIONS)).stdout

const readRows = (listing: string, variable: string) =>
  readPs(listing).map((row) => ({ ...row, shown: ` ${row.command}`.split(` ${variable}=`)[1]?.split(" ", 1)[0] }))

export const makePsMarks = (variable: string, run = runPs, now = Date.now) => {
  /** The groups that held marked processes, and when each was last known to. They outlast a parent that has exited. */
  const groups = new Map<number, { readonly mark: string; readonly at: number }>()
  const noteGroup = (group: number, mark: string) => void groups.set(group, { mark, at: now() })

  const find = async (prefix: string): Promise<Marks> => {
    const list = async (flags: string) => readRows(await run([flags, "-o", PS_COLUMNS]), variable)
    const began = now()
    const [rows, plain] = await Promise.all([list("-xwwE"), list("-xww")])
    const onlyMentioning = new Set(plain.flatMap(({ pid, shown }) => (shown === undefined ? [] : pid)))
    const marks = new Map(
      rows.flatMap(({ pid, shown }) => (shown === undefined || onlyMentioning.has(pid) ? [] : [[pid, shown] as const])),
    )
    // An empty group's id is given out again. A member from back then shows that it is still the same group.
    for (const [id, { at }] of groups)
      if (at < began && !rows.some(({ group, startedAt }) => group === id && startedAt <= at)) groups.delete(id)

    // Our own group can hold the terminal's other programs.
    const own = rows.find(({ pid }) => pid === process.pid)?.group
    const others = rows.filter(({ group }) => group !== own)
    for (let known = -1; known < marks.size + groups.size; ) {
      known = marks.size + groups.size
      for (const { pid, parent, group } of others) {
        const mark = marks.get(pid) ?? groups.get(group)?.mark ?? marks.get(parent)
        if (mark === undefined) continue
        marks.set(pid, mark)
        noteGroup(group, groups.get(group)?.mark ?? mark)
      }
    }
    return [...marks].filter(([, mark]) => mark.startsWith(prefix))
  }

  return { noteGroup, find }
}
