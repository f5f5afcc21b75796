import { z } from 'zod'
import type { GateRule } from '../core/actions/rulings.ts'
import { GATES } from '../core/vocabulary.ts'
import { keysOf } from './fields.ts'

/** In one allowance. */
export const MOST_PATTERNS = 20

export const pattern = z.string().trim().min(1).max(1000)

const oneOrMore = z
  .union([pattern, z.array(pattern).min(1)], { error: 'expected a pattern, or a list of them' })
  .transform((given) => [given].flat())

/** Each command of a line is matched alone, so such a pattern would never match, and a `never` would not hold. */
const joinsCommands = (match: string): boolean => /[;&|<>\n]/.test(match.replace(/"[^"]*"|'[^']*'/g, ''))

const rule = keysOf({
  tool: oneOrMore,
  match: oneOrMore.optional(),
  args: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).optional(),
  gate: z.enum([...GATES, 'never']),
  reason: z.string().trim().min(1).max(1000).optional(),
  participants: z.boolean().optional(),
}).transform(({ tool: tools, match: matches, ...rest }, context): GateRule[] => {
  if (tools.includes('shell') && matches?.some(joinsCommands)) {
    const message =
      'expected one command, without ; & | < or >. Give each command a rule, and a file one for write_file'
    context.addIssue({ code: 'custom', path: ['match'], message })
  }
  return tools.flatMap((tool) => (matches ?? [undefined]).map((match) => ({ tool, match, ...rest })))
})

export const ruleKeys = {
  rules: z
    .array(rule)
    .transform((rules) => rules.flat())
    .default([]),
}
