import type { SessionView } from '../../src/index.ts'
import type { Desk, Who } from './desk.ts'
import { secret } from './markers.ts'

/** The ways out that carry the conversation. A participant must be seen to get something by each. */
export const SURFACES = [
  'view',
  'page',
  'log',
  'stream',
  'list',
  'list stream',
  'search',
  'notes',
  'info',
  'attachment',
  'export',
  'useChat',
  'useChat messages',
  'AG-UI',
  'route',
]

export function follow(desk: Desk, who: Who): void {
  desk.begin(who, `${desk.path}/events?deltas=true`, { surface: 'stream', isStream: true })
  desk.begin(who, '/sessions', { surface: 'list stream', isStream: true })
}

/** Reads the session in every way that there is. */
export async function look(desk: Desk, who: Who): Promise<void> {
  const { path, sessionId } = desk
  const { turns, messages, people } = await desk.view()
  const read = (surface: string, from: string) => desk.begin(who, from, { surface })
  read('view', path)
  // What is there only for a while must be seen to be there.
  desk.begin('ann', path, { surface: 'view' })
  for (const { number } of turns) read('page', `${path}?turns=1&before=${number + 1}`)
  read('log', `${path}/events`)
  read('notes', `${path}/notes`)
  read('info', '/info')
  read('list', '/sessions')
  read('search', '/sessions?search=zqall')
  // Whether these match would tell what the goal and the metadata say.
  read('probe', `/sessions?search=${secret('goal')}`)
  read('useChat messages', `/chat/${sessionId}/messages`)
  read('useChat', `/chat/${sessionId}/stream`)
  desk.begin(who, '/ag-ui', { surface: 'AG-UI', body: { threadId: sessionId, runId: 'r', messages: [] } })
  for (const { url } of messages.flatMap(({ attachments }) => attachments)) read('attachment', url.replace('/v1', ''))

  const name = people.find(({ id }) => id.includes(`only${who}id`))?.name
  for (const format of name ? ['markdown', 'jsonl'] : []) {
    const query = new URLSearchParams({ format, for: name ?? '' })
    desk.begin('operator', `${path}/export?${query}`, { surface: 'export' }).who = who
  }
  await desk.clock.settle()
}

export interface Route {
  method: string
  path: string
}

export async function routesOf(desk: Desk): Promise<Route[]> {
  const { paths } = JSON.parse((await desk.call('operator', '/openapi.json', { surface: 'OpenAPI' })).text)
  return Object.entries<object>(paths).flatMap(([path, item]) =>
    Object.keys(item).map((method) => ({ method: method.toUpperCase(), path: path.replace(/^\/v1/, '') })),
  )
}

/** A body that is not JSON, one with nothing in it, and some that many routes take. */
const BODIES = ['{', {}, { text: 'hello' }, { choice: 'D' }, { args: {} }, { rating: 'useful' }, { turnId: 't0' }]

/** Calls every route about what is most worth hiding, as somebody would who had learned its id. */
export async function tryRoutes(desk: Desk, who: Who, routes: readonly Route[], view: SessionView): Promise<void> {
  const note = view.messages.findLast(({ control }) => control === 'internal')
  const ids: Partial<Record<string, string>> = {
    id: desk.sessionId,
    mid: (note ?? view.messages.at(-1))?.id,
    hash: note?.attachments[0]?.url.split('/').at(-1),
    aid: view.actions.at(-1)?.id,
    qid: view.questions.at(-1)?.id,
    addendumId: view.turns.flatMap(({ addenda }) => addenda).at(-1)?.id,
  }
  for (const { method, path } of routes) {
    const filled = path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(ids[name] ?? 'none'))
    const tryWith = (body?: unknown) => desk.call(who, filled, { surface: 'route', method, body })
    if (method === 'GET' || method === 'DELETE') await tryWith()
    // Who is refused whatever they send need not try again.
    else for (const body of BODIES) if ([401, 403].includes((await tryWith(body)).status)) break
  }
}
