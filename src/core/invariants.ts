export function assert(condition: unknown, whatMustHold: string): asserts condition {
  if (!condition) throw new Error(`An invariant is broken: ${whatMustHold}`)
}

export function present<T>(value: T | null | undefined, what: string): T {
  assert(value !== null && value !== undefined, `${what} is there`)
  return value
}
