import { dirname, isAbsolute, relative, sep } from "node:path"

/** No system opens a longer one. */
export const LONGEST_PATH = 4096

export const isInside = (folder: string, path: string): boolean => {
  const way = relative(folder, path)
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

/** Nearest first, up to the root. */
export const foldersAbove = (path: string): ReadonlyArray<string> =>
  dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))]

/** One form for all the spellings that some file system takes as the same name. */
export const foldName = (text: string): string =>
  text
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .replaceAll("ς", "σ")
    .normalize("NFC")

/** `isInside` on any file system, such as one that ignores case. Use it to refuse, never to allow. */
export const mayBeInside = (folder: string, path: string): boolean =>
  `${foldName(path)}/`.startsWith(`${foldName(folder).replace(/\/$/, "")}/`)

export const expandHome = (path: string, home: string): string => path.replace(/^~(?=\/|$)/, () => home)

/** An absolute path with `~` expanded. Any `..` is left in, because after a link it leads somewhere else. */
export const pathFrom = (folder: string, given: string, home: string): string => {
  const path = expandHome(given, home)
  return isAbsolute(path) ? path : `${folder.replace(/\/$/, "")}/${path}`
}

/** The folder that holds all that a glob pattern can match. */
export const searchRoot = (folder: string, pattern: string): string => {
  const wildcard = pattern.search(/[*?[{(!\\]/)
  const fixed = wildcard < 0 ? pattern : pattern.slice(0, pattern.lastIndexOf("/", wildcard) + 1)
  const climbs = /\.\.|[{,(|]\//.test(pattern.slice(fixed.length))
  return climbs ? "/" : fixed === "" ? folder : pathFrom(folder, fixed, "~")
}
