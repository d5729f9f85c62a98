// What common programs do with their arguments. Each function takes a command's words, the program first.
import { basename } from "node:path"
import { wordsOf } from "../text.ts"

type Words = ReadonlyArray<string>

const set = (names: string) => new Set(wordsOf(names))

const WRAPPERS = set("sudo doas env command builtin exec nice nohup time timeout stdbuf xargs busybox npx")
const DELETERS = set("rm unlink shred rimraf")
const WRITERS = set("cp mv ln tee touch mkdir install rsync truncate chmod dd patch")
const SEARCHERS = set("grep egrep fgrep rg ag ack")
const OTHERS = set("git find sed perl cd pushd")

const isOurs = (word: string) => [DELETERS, WRITERS, SEARCHERS, OTHERS].some((names) => names.has(basename(word)))

/** The command that `sudo`, `xargs` and the like run, with the program by its bare name. */
export const unwrap = (words: Words): Words => {
  const start = WRAPPERS.has(basename(words[0] ?? "")) ? Math.max(words.findIndex(isOurs), 0) : 0
  return [basename(words[start] ?? ""), ...words.slice(start + 1)]
}

const has = (args: Words, flag: RegExp) => args.some((arg) => flag.test(arg))

export const operandsOf = (args: Words): Words => {
  const end = args.includes("--") ? args.indexOf("--") : args.length
  return args.filter((arg, at) => at > end || (at < end && !arg.startsWith("-")))
}

/** Each word that may be a path: also the value in `--file=x`, `if=x`, `-fx` and `@x`. */
export const pathLike = (args: Words): Words =>
  args.flatMap((arg) => {
    const attached = /^-\w/.test(arg)
      ? Array.from({ length: Math.min(arg.length - 2, 6) }, (_, at) => arg.slice(at + 2))
      : []
    return [arg, ...attached, ...(/^[\w-]*[=@]+(.+)/s.exec(arg)?.slice(1) ?? [])]
  })

/** Git's subcommand and its arguments, and the folder that `-C` names. */
const gitCall = (args: Words) => {
  const at = args.findIndex((arg, index) => !arg.startsWith("-") && !/^-[cC]$/.test(args[index - 1] ?? ""))
  const folders = args.slice(0, at).filter((_, index) => args[index - 1] === "-C")
  return { subcommand: args[at], rest: args.slice(at + 1), folder: folders.at(-1) ?? "." }
}

const findRoots = (args: Words) => {
  const paths = args.slice(args.findIndex((arg) => !/^-[HLP]$/.test(arg)))
  const roots = paths.slice(
    0,
    paths.findIndex((arg) => /^[-(!]/.test(arg)),
  )
  return roots.length > 0 ? roots : ["."]
}

/** The paths at or beneath which a command deletes files. `open` says that it is given more than its words show. */
export const deletedBy = ([program = "", ...args]: Words, open: boolean): Words => {
  if (DELETERS.has(program)) return [...operandsOf(args), ...(open ? ["."] : [])]
  if (program === "find")
    return args.some((arg) => arg === "-delete" || DELETERS.has(basename(arg))) ? findRoots(args) : []
  if (program === "rsync") return has(args, /^--del/) ? operandsOf(args).slice(-1) : []
  if (program !== "git") return []
  const { subcommand, rest, folder } = gitCall(args)
  // Without `-x` it keeps ignored files. Its pathspecs are git's own kind of pattern, so all of the folder counts.
  return subcommand === "clean" && (open || has(rest, /^-\w*x/i)) && !has(rest, /^(-[dfqxX]*n|--dry-run)/)
    ? [folder]
    : []
}

export const writtenBy = ([program = "", ...args]: Words): Words => {
  const inPlace = (program === "sed" || program === "perl") && has(args, /^(-\w*i|--in-place)/)
  if (program === "cp" && !has(args, /^(-\w*t|--t)/)) return operandsOf(args).slice(-1)
  return WRITERS.has(program) || DELETERS.has(program) || inPlace ? pathLike(args) : []
}

export const isSearcher = ([program = ""]: Words): boolean => SEARCHERS.has(program)

/** Whether it reads the files beneath the folders that it is given, or else beneath the one that it runs in. */
export const recurses = ([program = "", ...args]: Words): boolean =>
  SEARCHERS.has(program) && (!program.endsWith("grep") || has(args, /^(-\w*[rR]|--rec|--der|-d|--dir)/))

/** Programs that read no file but those that they are given. */
const READERS = set(`
  cat head tail nl tac cut tr uniq comm cmp column stat ls pwd cd echo printf true false test [ sleep seq date
  basename dirname realpath readlink which type whoami id uname nproc jq`)

const GIT_READERS = set(
  "status diff log show blame branch tag remote stash describe shortlog grep ls-files ls-tree rev-parse rev-list merge-base",
)

/** For other readers, the flags that make them follow links beneath a folder, or read files named in a list. */
const STRAYS: ReadonlyMap<string, RegExp> = new Map([
  ...["grep", "egrep", "fgrep"].map((name) => [name, /^(-[^-]*[RS]|--(der|fro|filt|conf))/] as const),
  ["rg", /^(-[^-]*L|--(follow|pre|hostname))/],
  ["find", /^-(L|follow|files0)/],
  ["diff", /^(-[^-]*r|--(rec|fro|to))/],
  ["sort", /^--(fil|com)/],
  ["wc", /^--f/],
  ["du", /^--f/],
])

const isReader = ([program = "", ...args]: Words) => {
  if (program === "git") return GIT_READERS.has(args[args[0] === "--no-pager" ? 1 : 0] ?? "")
  if (program === "sed") return args[0] === "-n" && /^[\d,$p;]+$/.test(args[1] ?? "") && !has(args.slice(2), /^-/)
  if (program === "find") return !has(args, /^-(exec|ok)/)
  return READERS.has(program) || STRAYS.has(program)
}

/** What a command reads: only what its words name and what lies beneath that, more than that, or we cannot tell. */
export const readingOf = (words: Words): "named" | "strays" | "unknown" => {
  const strays = STRAYS.get(words[0] ?? "")
  return strays && has(words.slice(1), strays) ? "strays" : isReader(words) ? "named" : "unknown"
}
