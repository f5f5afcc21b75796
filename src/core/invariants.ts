export function assert(condition: unknown, whatMustHold: string): asserts condition {
  if (!condition) throw new Error(`A broken invariant: ${whatMustHold}.`)
}

export function present<T>(value: T | null | undefined, what: string): T {
  assert(value !== undefined && value !== null, `${what} must be there`)
  return value
}
