import type { z } from 'zod'
import { keysOf, positiveDuration } from '../config/fields.ts'
import { refuse } from '../core/errors.ts'
import { identifier, OPERATOR, parseInput } from '../runtime/inputs.ts'
import type { ServerContext } from './context.ts'

export const tokenInput = keysOf({
  name: identifier.refine((name) => name !== OPERATOR.name, `expected another name than "${OPERATOR.name}"`),
  expiresIn: positiveDuration.optional(),
})
export type TokenInput = z.input<typeof tokenInput>

function claimsOf({ host }: ServerContext, input: TokenInput): { name: string; expiresMs?: number } {
  const { name, expiresIn } = parseInput(tokenInput, input)
  return { name, expiresMs: expiresIn === undefined ? undefined : host.clock.now() + expiresIn }
}

export async function participantToken(context: ServerContext, sessionId: string, input: TokenInput): Promise<string> {
  const claims = claimsOf(context, input)
  const { salt } =
    (await context.host.state(sessionId)) ?? refuse('not_found', `There is no session "${sessionId}". Open it first.`)
  return context.credentials.issue({ kind: 'participant', sessionId, salt, ...claims })
}

export function askerToken(context: ServerContext, input: TokenInput): string {
  return context.credentials.issue({ kind: 'asker', ...claimsOf(context, input) })
}
