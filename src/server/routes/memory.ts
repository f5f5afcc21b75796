import { z } from 'zod'
import { refuse } from '../../core/errors.ts'
import { owns } from '../../core/people/people.ts'
import type { Person } from '../../core/vocabulary.ts'
import { factInput } from '../../runtime/people/memory.ts'
import type { App, ServerContext } from '../context.ts'
import { type Authorized, endpoints } from '../endpoint.ts'

const memorySchema = z.looseObject({
  memories: z.array(
    z.looseObject({
      id: z.string(),
      kind: z.enum(['fact', 'note']),
      text: z.string(),
      at: z.iso.datetime(),
      sessionId: z.string(),
    }),
  ),
})

export function memoryRoutes(app: App, context: ServerContext): void {
  const { runtime, host } = context
  const route = endpoints(app, context)
  const verb = 'use_memory'

  /** A token for one session has a name that anybody may have. It proves who they are only if the session is theirs. */
  async function personOf({ credential: { session }, by }: Authorized): Promise<Person> {
    if (session && !owns(by, (await host.state(session.id))?.owner ?? null))
      refuse('forbidden', 'Nothing is remembered of a guest in a session that is not theirs.')
    return by
  }

  route(
    { method: 'get', path: '/memory', summary: 'Read what is remembered of you', verb, response: memorySchema },
    async (call) => ({ memories: await runtime.memories(await personOf(call)) }),
  )

  route(
    {
      method: 'patch',
      path: '/memory/:mid',
      summary: 'Correct something that is remembered of you',
      verb,
      body: factInput,
    },
    async (call) => runtime.correctMemory(call.param('mid'), call.body, await personOf(call)),
  )

  route(
    { method: 'delete', path: '/memory/:mid', summary: 'Erase something that is remembered of you', verb },
    async (call) => runtime.eraseMemory(call.param('mid'), await personOf(call)),
  )
}
