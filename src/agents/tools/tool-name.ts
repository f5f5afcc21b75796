const LONGEST_NAME = 64

/** The nearest name that every provider accepts. */
export const asToolName = (name: string): string => name.replace(/[^\w-]/g, '_').slice(0, LONGEST_NAME) || '_'
