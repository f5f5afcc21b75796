/** A fault in Turnwise itself: something that cannot happen has happened. Its message quotes nobody's text. */
export class BrokenInvariant extends Error {
  override readonly name = 'BrokenInvariant'
}

/** `whatMustHold` completes "Expected that …". */
export function assert(condition: unknown, whatMustHold: string): asserts condition {
  if (!condition) throw new BrokenInvariant(`Expected that ${whatMustHold}.`)
}

/** For a value that the types allow to be missing, and the program does not. */
export function present<Value>(value: Value | null | undefined, what: string): Value {
  if (value === null || value === undefined) throw new BrokenInvariant(`Expected ${what}, and found none.`)
  return value
}
