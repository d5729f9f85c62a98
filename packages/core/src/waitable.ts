import { Effect } from "effect"

/** A value that fibers can wait on. Setting it is synchronous and cheap, so it can follow each event of a run. */
export class Waitable<A> {
  private readonly waiters = new Set<() => void>()

  constructor(private current: A) {}

  get value(): A {
    return this.current
  }

  set(value: A): void {
    this.current = value
    this.touch()
  }

  readonly get: Effect.Effect<A> = Effect.sync(() => this.current)

  update(change: (value: A) => A): Effect.Effect<void> {
    return Effect.sync(() => this.set(change(this.current)))
  }

  /** Makes the waiters check again, after a change in place. */
  touch(): void {
    for (const check of this.waiters) check()
  }

  /** Waits until `find` gives something other than `undefined` or `false`, and gives that. */
  until<B>(find: (value: A) => B | undefined | false): Effect.Effect<B> {
    return Effect.async((resume) => {
      const forget = () => void this.waiters.delete(check)
      const check = () => {
        const found = find(this.current)
        if (found === undefined || found === false) return
        forget()
        // Later, so that whoever made the change finishes making it first.
        resume(Effect.as(Effect.yieldNow(), found))
      }
      this.waiters.add(check)
      check()
      return Effect.sync(forget)
    })
  }
}
