import { join, resolve } from "node:path"
import { type Problem, problem } from "@untether/bridge/api"
import { Either, Predicate, Record } from "effect"

const PLACEHOLDER = /\{\{\s*([^\s{}]+)\s*\}\}/g

const member = (value: unknown, name: string): unknown =>
  Predicate.isObject(value) && Object.prototype.propertyIsEnumerable.call(value, name)
    ? Reflect.get(value, name)
    : undefined

export const show = (value: unknown): string =>
  Predicate.isNullable(value) ? "" : typeof value === "object" ? JSON.stringify(value, null, 2) : String(value)

/** Fills each `{{a.b.0}}` in one pass, so that a value is never read as a template itself. */
export const render = (template: string, data: unknown, encode = (value: string) => value): string =>
  template.replace(PLACEHOLDER, (_, path: string) => encode(show(path.split(".").reduce(member, data))))

/** What stands before the first placeholder, which no payload can change. */
const fixedStart = (template: string) => template.slice(0, `${template}{{_}}`.search(PLACEHOLDER))

/** A value stays within its header: it keeps only printable ASCII. */
export const renderHeaders = (templates: Readonly<Record<string, string>>, data: unknown) =>
  Record.map(templates, (template) => render(template, data, (value) => value.replace(/[^ -~]+/g, " ")))

/** A value stays within its path segment or query value, and never chooses the host. */
export const renderUrl = (template: string, data: unknown): Either.Either<string, Problem> => {
  const start = fixedStart(template)
  if (start !== template && !/^https?:\/\/[^/?#]+[/?#]/i.test(start))
    return Either.left(problem("A payload may not choose the host. Write it out in `forward_url`."))
  const url = render(template, data, (value) => encodeURIComponent(value.toWellFormed()))
  return /^[^?#]*\/(\.|%2e){2}([/?#]|$)/i.test(url)
    ? Either.left(problem("The URL would have `..` in its path, so nothing was sent."))
    : Either.right(url)
}

export interface Location {
  /** The folder that the template names outright. */
  readonly folder: string
  /** Absolute, and within that folder. */
  readonly path: string
}

/** A value stays within one name, and cannot hide it. A relative template starts from `directory`. */
export const renderPath = (
  template: string,
  data: unknown,
  { directory, home }: { readonly directory: string; readonly home: string },
): Either.Either<Location, Problem> => {
  const named = template.slice(0, fixedStart(template).lastIndexOf("/") + 1)
  const rest = render(template.slice(named.length), data, (value) => value.replace(/^\.|[/\\\p{Cc}]/gu, "_"))
  if (`${named}${rest}`.split("/").includes("..")) return Either.left(problem("A path may not have `..` in it."))
  if (/(^|\/)\.?$/.test(rest)) return Either.left(problem(`\`${template}\` gave no file name.`))
  const folder = named.startsWith("~/") ? resolve(home, `.${named.slice(1)}`) : resolve(directory, named)
  return Either.right({ folder, path: join(folder, rest) })
}
