/** Calls a method by its name, whatever its types. */
export const callNamed = <Result>(methods: object, name: string, payload: unknown): Result =>
  (Reflect.get(methods, name) as (payload: unknown) => Result)(payload)
