/** Where two values first differ as JSON; undefined if they don't. */
export function differenceOf(actual: unknown, expected: unknown): string | undefined {
  if (actual === expected) return undefined
  if (typeof actual !== 'object' || typeof expected !== 'object' || !actual || !expected) {
    return ` is ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`
  }
  for (const key in actual) {
    const difference = differenceOf(Reflect.get(actual, key), Reflect.get(expected, key))
    if (difference) return `.${key}${difference}`
  }
  for (const key in expected)
    if (!(key in actual) && Reflect.get(expected, key) !== undefined) return `.${key} is missing`
  return undefined
}
