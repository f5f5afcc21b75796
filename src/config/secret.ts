import { z } from 'zod'
import { refuse } from '../core/errors.ts'

const VARIABLE = /^\$\{(\w+)\}$/

/** A secret that is written out, or named as `${NAME}`. Only `read` needs the variable, so a command that has no use for it doesn't. */
export function secretLike(
  pattern: RegExp,
  expected: string,
): { schema: z.ZodType<string, string>; read(key: string, written: string): string } {
  return {
    schema: z
      .string()
      .trim()
      .refine((text) => VARIABLE.test(text) || pattern.test(text), expected),
    read(key, written) {
      const [, name] = VARIABLE.exec(written) ?? []
      if (!name) return written
      const value = process.env[name]?.trim() || refuse('invalid_config', `${key}: the variable ${name} is not set.`)
      return pattern.test(value) ? value : refuse('invalid_config', `${key}: in the variable ${name}, ${expected}.`)
    },
  }
}
