// The variables that each engine's own config names. Only the user's files are read: a project's could name any secret.

import type { EngineEnvironment } from "@untether/core"
import { Effect, Predicate } from "effect"
import { textIn } from "./files.ts"

type Finder = NonNullable<EngineEnvironment["configured"]>

/** `$NAME` and `${NAME}`. */
export const DOLLAR_NAME = /\$\{?([A-Za-z_]\w*)/g

export const namesIn = (text: string, pattern: RegExp): ReadonlyArray<string> =>
  Array.from(text.matchAll(pattern), ([, name = ""]) => name)

/** Every value under one of these keys, at any depth. */
export const valuesUnder = (value: unknown, keys: ReadonlyArray<string>): ReadonlyArray<unknown> =>
  Predicate.isRecord(value)
    ? Object.entries(value).flatMap(([key, inner]) => (keys.includes(key) ? [inner] : valuesUnder(inner, keys)))
    : []

/** Bedrock takes its credentials from any of AWS's variables. */
export const allowing = (names: ReadonlyArray<unknown>, usesBedrock: boolean) => (name: string) =>
  names.includes(name) || (usesBedrock && name.startsWith("AWS_"))

/** For JSON files, which may have comments, that name variables in ways that these patterns find. */
export const namedInFiles =
  (files: (...given: Parameters<Finder>) => ReadonlyArray<string>, ...patterns: ReadonlyArray<RegExp>): Finder =>
  (place) =>
    Effect.map(Effect.forEach(files(place), textIn, { concurrency: "unbounded" }), (texts) => {
      const text = texts.join("\n").replace(/^[ \t]*\/\/.*/gm, "")
      return allowing(
        patterns.flatMap((pattern) => namesIn(text, pattern)),
        text.includes('"amazon-bedrock'),
      )
    })
