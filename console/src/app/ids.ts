/** `crypto.randomUUID` is missing from pages served over plain HTTP. */
export const freshId = (): string =>
  Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36).padStart(7, '0')).join('')
