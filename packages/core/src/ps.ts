// How `ps` is asked for processes where there is no /proc, and how its answer is read.

/** Dates come in one form and zone, whatever the user's are. */
export const PS_OPTIONS = { env: { LC_ALL: "C", TZ: "UTC" }, maxBuffer: 2 ** 28 }

export const PS_COLUMNS = "pid=,ppid=,pgid=,state=,time=,lstart=,command="
const LIVE_ROW = /^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(\S+) +((?:\S+ +){4}\d{4}) *(.*)$/gm

/** `[[days-]hours:]minutes:seconds`. */
const milliseconds = (time = "") =>
  time
    .split(/[-:]/)
    .reverse()
    .reduce((sum, part, place) => sum + Number(part) * ([1, 60, 3600, 86_400][place] ?? 0) * 1000, 0)

/** The processes in a listing of `PS_COLUMNS`, without the zombies. */
export const readPs = (listing: string) =>
  Array.from(listing.matchAll(LIVE_ROW), ([, pid, parent, group, cpu, start, command = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    startedAt: Date.parse(`${start} UTC`),
    cpuMs: milliseconds(cpu),
    command,
  }))
