import type { TodoItem } from "@untether/core"
import { Schema } from "effect"

/** Agents write an absent field as `null` as often as they leave it out. */
export const maybe = <A, I>(schema: Schema.Schema<A, I>) => Schema.optionalWith(schema, { nullable: true })

export const keyed = <A, I>(value: Schema.Schema<A, I>) => Schema.Record({ key: Schema.String, value })

export const todoStatus = (status: string): TodoItem["status"] =>
  status === "completed" ? "done" : /^in.?progress$/i.test(status) ? "active" : "pending"
