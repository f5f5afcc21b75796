import { z } from 'zod'
import { askerInput, tokenInput, tokenQuery } from '../../runtime/people/issuing.ts'
import { personInput } from '../../runtime/people/person.ts'
import type { App, ServerContext } from '../context.ts'
import { endpoints } from '../endpoint.ts'
import { issuedTokenSchema, linkSchema, personSchema, tokenInfoSchema } from '../schemas.ts'

const ACCOUNT = '/accounts/:channel/:account'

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
    ({ body, by }) => runtime.createAsker(body, by),
  )

  route(
    {
      ...listing,
      path: '/tokens',
      summary: 'List the tokens that still work',
      query: z.object(tokenQuery.shape),
      response: z.looseObject({ tokens: z.array(tokenInfoSchema) }),
    },
    async ({ query, by }) => ({ tokens: await runtime.tokens(query, by) }),
  )

  route(
    {
      method: 'delete',
      path: '/tokens/:tokenId',
      summary: 'Revoke a token, and end its streams',
      verb: 'manage_tokens',
      urgent: true,
    },
    ({ param, by }) => runtime.revokeToken(param('tokenId'), by),
  )

  route(
    {
      ...listing,
      path: '/accounts',
      summary: 'List the linked chat accounts',
      response: z.looseObject({ links: z.array(linkSchema) }),
    },
    async ({ by }) => ({ links: await runtime.links(by) }),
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

  route({ method: 'delete', path: ACCOUNT, summary: 'Unlink a chat account', verb: 'manage_tokens' }, ({ param, by }) =>
    runtime.unlink({ channel: param('channel'), account: param('account') }, by),
  )
}
