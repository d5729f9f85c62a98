// A process's mark begins with its worker's, and goes on to say what started it. Add `/` to match one exactly.

export const engineMark = (worker: string, engine: string): string => `${worker}/${engine}`

/** No engine's id has a hyphen. */
export const shellMark = (worker: string): string => `${worker}/own-command`
