const FAULT = /^(?:\S+\.)?(\w+)(?:\[\d+\])?: (?:(too \w+|empty); )?expected (.+?)\.?$/gm

/** The fields whose names in the API are not what a form calls them. */
const FIELD_NAMES: Record<string, string> = { mediaType: "file's type" }

const nameOf = (field: string): string =>
  Object.hasOwn(FIELD_NAMES, field) ? String(FIELD_NAMES[field]) : field.replace(/[A-Z]/g, ' $&').toLowerCase()

/** The server words a fault for a programmer, as `title: too long; expected …`. This makes sentences of each. */
export const inSentences = (faults: string): string =>
  faults.replace(
    FAULT,
    (_, field: string, fault = 'not valid', expected: string) => `The ${nameOf(field)} is ${fault}. Use ${expected}.`,
  )
