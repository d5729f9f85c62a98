// The sandbox on Linux.
import { delimiter, isAbsolute, join, relative } from "node:path"
import {
  type Confinement,
  engineError,
  existing,
  foldersAbove,
  isInside,
  kindAt,
  PLACEHOLDER_FOLDER_MODE,
  statIfThere,
} from "@untether/core"
import { Array as Arr, Effect } from "effect"
import { quote } from "shlex"
import which from "which"
import type { Backend } from "./backend.ts"
import { type Mount, mountsFor } from "./mounts.ts"
import { seccompFilter } from "./seccomp.ts"

/** The programs that run outside the sandbox, with the package that has each. */
const PACKAGES = { bash: "bash", bwrap: "bubblewrap", flock: "util-linux", mkdir: "coreutils", rmdir: "coreutils" }
const SYSTEM_FOLDERS = ["/usr/bin", "/bin"]

/** The system's own copy comes first: a folder on PATH may be one that commands can write in. */
const locate = (name: keyof typeof PACKAGES, path = "") =>
  Effect.promise(() =>
    which(name, {
      nothrow: true,
      path: [...SYSTEM_FOLDERS, ...path.split(delimiter).filter(isAbsolute)].join(delimiter),
    }),
  ).pipe(
    Effect.filterOrFail(
      (found) => found !== null,
      () =>
        engineError(
          `The sandbox needs \`${name}\`, which is not installed. Install the \`${PACKAGES[name]}\` package (on Debian or Ubuntu, \`sudo apt install ${PACKAGES[name]}\`), then try again.`,
        ),
    ),
  )

const ISOLATION = "--unshare-all --cap-drop ALL --new-session --die-with-parent --as-pid-1".split(" ")
const ROOT = "--ro-bind / / --dev /dev --proc /proc".split(" ")
const [LOCK_FD, FILTER_FD, FIRST_EMPTY_FD] = [8, 9, 10]

/** A control file whose place git names, such as a folder of hooks, may be absent too. Gives its first missing part. */
const missingIn = Effect.fnUntraced(function* ({ project, readOnly }: Confinement) {
  const isMissing = (path: string) =>
    Effect.map(kindAt(project, relative(project, path)), (kind) => kind === "nothing" || kind === "placeholder folder")
  const wayTo = (path: string) =>
    [path, ...foldersAbove(path)].filter((each) => each !== project && isInside(project, each)).reverse()
  return Arr.getSomes(
    yield* Effect.forEach(readOnly, (path) => Effect.findFirst(wayTo(path), isMissing), { concurrency: "unbounded" }),
  )
})

const argumentsFor = Effect.fnUntraced(function* (
  mounts: ReadonlyArray<Mount>,
  { writable }: Confinement,
  held: ReadonlyArray<string>,
) {
  const hidden = mounts.flatMap(({ path, access }) => (access === "hide" ? [path] : []))
  const files = yield* Effect.filter(hidden, (path) => Effect.map(statIfThere(path), (found) => !found?.isDirectory()))
  const mount = ({ path, access }: Mount) => {
    if (access === "write") return ["--bind", path, path]
    if (access === "read") return [held.includes(path) ? "--ro-bind" : "--ro-bind-try", path, path]
    // An empty file, since some programs stop at one that they may not read.
    return files.includes(path)
      ? ["--ro-bind-data", String(FIRST_EMPTY_FD + files.indexOf(path)), path]
      : ["--tmpfs", path]
  }
  const sealed = hidden.filter((path) => !files.includes(path) && !writable.includes(path))
  return {
    args: [...mounts.flatMap(mount), ...sealed.flatMap((path) => ["--remount-ro", path])],
    emptyInputs: files.map((_, index) => `${FIRST_EMPTY_FD + index}</dev/null`),
  }
})

export const bubblewrap: Backend = Effect.fnUntraced(function* ({ PATH }) {
  const filter = seccompFilter(process.arch)
  if (!filter)
    return yield* engineError(`The sandbox does not run on ${process.arch} processors. Choose another level.`)
  const [bash, bwrap] = [yield* locate("bash", PATH), yield* locate("bwrap", PATH)]
  const [flock, mkdir, rmdir] = (yield* Effect.all([
    locate("flock", PATH),
    locate("mkdir", PATH),
    locate("rmdir", PATH),
  ])).map(quote)
  const escapedFilter = [...filter].map((byte) => `\\${byte.toString(8)}`).join("")

  return {
    advice:
      "It needs user namespaces, which a container may forbid. On Ubuntu 24.04 and later, AppArmor needs a profile for `bwrap`.",
    launcher: Effect.fnUntraced(function* (confinement) {
      const { project, absent, readOnly } = confinement
      const missing = yield* missingIn(confinement)
      const held = [...absent.map((name) => join(project, name)), ...missing]
      const mounts = mountsFor({
        ...confinement,
        readOnly: [...(yield* existing(readOnly)), ...missing],
        pinned: yield* existing(confinement.pinned),
      })
      const { args, emptyInputs } = yield* argumentsFor(mounts, confinement, held)
      const start = [bwrap, ...ISOLATION, ...ROOT, ...args, "--seccomp", String(FILTER_FD)].map(quote).join(" ")
      // With this shell as its first process, the sandbox returns only once all that the command started has ended.
      const inside = `${quote(bash)} -pc '"$@"; exit' sandbox "$@"`
      // Removing a placeholder would free its name in every running sandbox, so only the last to end does it.
      const script = [
        `held=(${held.map(quote).join(" ")})`,
        `exec ${LOCK_FD}<${quote(project)} && ${flock} -s ${LOCK_FD} || exit`,
        `${mkdir} -m ${PLACEHOLDER_FOLDER_MODE.toString(8)} "\${held[@]}" 2>/dev/null`,
        `${start} --chdir "$PWD" ${inside} ${LOCK_FD}<&- ${FILTER_FD}< <(printf '${escapedFilter}') ${emptyInputs.join(" ")}`,
        "status=$?",
        `${flock} -xn ${LOCK_FD} && ${rmdir} "\${held[@]}" 2>/dev/null`,
        "exit $status",
      ]
      // `-p` keeps it from loading start-up files or functions that the environment names.
      return [bash, "-pc", script.join("; "), "sandbox"].map(quote).join(" ")
    }),
  }
})
