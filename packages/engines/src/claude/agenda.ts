import type { ActionDetail, TodoItem } from "@untether/core"
import { Predicate, Record } from "effect"
import { textField, todoStatus } from "../fields.ts"
import type { FinishedCall } from "../stream-json/activity.ts"

export type Tasks = Readonly<Record<string, TodoItem>>

/** The to-do list after a call. These tools change one item at a time. */
export const tasksAfter = (tasks: Tasks, { name, input, structured }: FinishedCall): Tasks => {
  const [text, status] = [textField(input, "subject"), textField(input, "status")]
  if (name === "TaskCreate") {
    const id = textField(Predicate.isRecord(structured) && structured.task, "id")
    return id && text ? { ...tasks, [id]: { text, status: "pending" } } : tasks
  }
  const id = textField(input, "taskId") ?? ""
  if (name !== "TaskUpdate" || !Record.has(tasks, id)) return tasks
  if (status === "deleted") return Record.remove(tasks, id)
  return Record.modify(tasks, id, (task) => ({
    text: text ?? task.text,
    status: status ? todoStatus(status) : task.status,
  }))
}

/** The wake-up that a call set or withdrew. A session has only one `ScheduleWakeup` at a time. */
export const scheduleOf = ({ name, input, structured }: FinishedCall): ActionDetail | undefined => {
  const kind = "schedule"
  const prompt = textField(input, "prompt")
  switch (name) {
    case "CronCreate": {
      const id = textField(structured, "id")
      const cron = textField(input, "cron")
      return id ? { kind, name: id, prompt, cron, recurring: input.recurring !== false } : undefined
    }
    case "CronDelete":
      return { kind, name: textField(input, "id") ?? "", cancelled: true }
    case "ScheduleWakeup": {
      if (input.stop === true) return { kind, name: "wakeup", cancelled: true }
      // The CLI holds the delay to its own bounds, and reports what it chose.
      const clamped = Predicate.isRecord(structured) ? structured.clampedDelaySeconds : undefined
      const delaySeconds = [clamped, input.delaySeconds].find((delay) => Predicate.isNumber(delay) && delay > 0)
      return Predicate.isNumber(delaySeconds) ? { kind, name: "wakeup", prompt, delaySeconds } : undefined
    }
  }
}
