import { z } from 'zod'
import { refuse } from '../../core/errors.ts'
import type { Person } from '../../core/vocabulary.ts'
import { askerInput, type TokenQuery, tokenInput, tokenQuery } from '../../runtime/people/issuing.ts'
import { personInput } from '../../runtime/people/person.ts'
import type { TokenInfo } from '../../runtime/people/tokens.ts'
import type { App, ServerContext } from '../context.ts'
import type { Credential } from '../credentials.ts'
import { endpoints } from '../endpoint.ts'
import { mayEnter } from '../entering.ts'
import { issuedTokenSchema, linkSchema, personSchema, tokenInfoSchema } from '../schemas.ts'

const ACCOUNT = '/accounts/:channel/:account'

/** An operator whom the application keeps to some sessions has to do only with those sessions' tokens. */
async function tokensInReach(
  { runtime, host }: ServerContext,
  credential: Credential,
  query?: TokenQuery,
): Promise<TokenInfo[]> {
  const tokens = await runtime.tokens(query, credential.by)
  if (!credential.mayEnter) return tokens
  const inReach: TokenInfo[] = []
  for (const token of tokens) {
    const state = token.sessionId === undefined ? undefined : await host.state(token.sessionId)
    if (state && (await mayEnter(credential, state))) inReach.push(token)
  }
  return inReach
}

const unbounded = ({ by, mayEnter }: Credential): Person =>
  mayEnter ? refuse('forbidden', 'Only an operator who may enter every session can do this.') : by

/** Operators, tokens, and the chat accounts that people are linked to. */
export function peopleRoutes(app: App, context: ServerContext): void {
  const { runtime } = context
  const route = endpoints(app, context)
  const issuing = { method: 'post', verb: 'manage_tokens', body: tokenInput, response: issuedTokenSchema } as const
  const listing = { method: 'get', verb: 'manage_tokens' } as const

  route(
    { ...issuing, path: '/operators', summary: 'Give an operator a token of their own', verb: 'manage_people' },
    ({ body, by }) => runtime.createOperator(body, by),
  )

  route(
    {
      ...listing,
      path: '/operators',
      summary: 'List the operators who have a token',
      response: z.looseObject({ operators: z.array(personSchema) }),
    },
    async ({ by }) => ({ operators: await runtime.operators(by) }),
  )

  route(
    { ...issuing, path: '/sessions/:id/tokens', summary: "Issue a participant's token for one session" },
    ({ sessionId, body, by }) => runtime.createToken(sessionId, body, by),
  )

  route(
    { ...issuing, path: '/askers', summary: 'Issue a token that can only ask questions', body: askerInput },
    ({ body, credential }) => runtime.createAsker(body, unbounded(credential)),
  )

  route(
    {
      ...listing,
      path: '/tokens',
      summary: 'List the tokens that still work',
      query: z.object(tokenQuery.shape),
      response: z.looseObject({ tokens: z.array(tokenInfoSchema) }),
    },
    async ({ query, credential }) => ({ tokens: await tokensInReach(context, credential, query) }),
  )

  route(
    {
      method: 'delete',
      path: '/tokens/:tokenId',
      summary: 'Revoke a token, and end its streams',
      verb: 'manage_tokens',
      urgent: true,
    },
    async ({ param, by, credential }) => {
      const isInReach =
        !credential.mayEnter || (await tokensInReach(context, credential)).some(({ id }) => id === param('tokenId'))
      await (isInReach ? runtime.revokeToken(param('tokenId'), by) : refuse('not_found', 'There is no such token.'))
    },
  )

  route(
    {
      ...listing,
      path: '/accounts',
      summary: 'List the linked chat accounts',
      response: z.looseObject({ links: z.array(linkSchema) }),
    },
    async ({ by, credential }) => ({ links: credential.mayEnter ? [] : await runtime.links(by) }),
  )

  route(
    {
      method: 'put',
      path: ACCOUNT,
      summary: 'Say whose a chat account is',
      verb: 'manage_people',
      body: personInput,
      response: linkSchema,
    },
    ({ param, body, by }) => runtime.link({ channel: param('channel'), account: param('account') }, body, by),
  )

  route(
    { method: 'delete', path: ACCOUNT, summary: 'Unlink a chat account', verb: 'manage_tokens' },
    ({ param, credential }) =>
      runtime.unlink({ channel: param('channel'), account: param('account') }, unbounded(credential)),
  )
}
