import type { ActionView } from '../../src/view/types.ts'
import { type Desk, PEOPLE, type Who } from './desk.ts'
import { PARTICIPANTS, type Participant, secret, shared } from './markers.ts'

export type Speaker = Participant | 'ann' | 'operator'
export const SPEAKERS: Speaker[] = [...PARTICIPANTS, 'ann', 'operator']

/** How a speaker's messages come in. Only Pat is in the channel's conversation. */
export const DOORS = ['api', 'useChat', 'AG-UI', 'channel'] as const
export type Door = (typeof DOORS)[number]

/** One person at the desk, and the moves that scenes are made of. Whatever is refused is just another sight. */
export class Actor {
  readonly desk: Desk
  readonly who: Speaker
  readonly #door: Door

  constructor(desk: Desk, who: Speaker, door: Door = 'api') {
    this.desk = desk
    this.who = who
    this.#door = door
  }

  get isParticipant(): boolean {
    return PARTICIPANTS.some((who) => who === this.who)
  }

  /** Sends the text as it is, and gives its id. */
  async type(text: string, options: object = { now: true }): Promise<string> {
    const { desk, who } = this
    const id = `m${desk.sights.length}`
    if (this.#door === 'useChat') {
      const messages = [{ id, role: 'user', parts: [{ type: 'text', text }] }]
      await desk.call(who, '/chat', { surface: 'useChat', body: { id: desk.sessionId, messages, ...options } })
    } else if (this.#door === 'AG-UI') {
      const messages = [{ id, role: 'user', content: text }]
      const body = { threadId: desk.sessionId, runId: id, messages, forwardedProps: options }
      await desk.call(who, '/ag-ui', { surface: 'AG-UI', body })
    } else if (this.#door === 'channel' && who === 'pat' && (await desk.view()).channel) {
      await sayInChannel(desk, text)
    } else await this.post('/messages', { id, text, ...options })
    return id
  }

  say(orders = '', options?: object): Promise<string> {
    return this.type(`Please see ${shared('message')} ${orders}`, options)
  }

  post(path: string, body: object = {}, who: Who = this.who, method = 'POST') {
    return this.desk.call(who, this.desk.path + path, { method, body })
  }

  wait(duration: string): Promise<void> {
    return this.desk.clock.advance(duration)
  }

  /** Has the agent propose a tool, and gives the action. */
  async propose(tool: string): Promise<Partial<ActionView>> {
    await this.say(`!propose:${tool}`)
    return this.last('actions')
  }

  async last<List extends 'actions' | 'questions' | 'allowances'>(list: List) {
    return (await this.desk.view())[list].at(-1) ?? { id: 'none' }
  }
}

export async function sayInChannel(desk: Desk, text: string): Promise<void> {
  const thread = secret('thread')
  const id = `c${desk.clock.now()}-${desk.sights.length}`
  void desk.channel.receive({
    id,
    thread,
    direct: thread,
    text,
    by: PEOPLE.pat,
    addressed: true,
    hearsEveryReply: true,
  })
  await desk.clock.advance('1s')
}

export async function giveTokens(desk: Desk, participants: Participant[]): Promise<void> {
  for (const who of participants) {
    const { id: personId, name } = PEOPLE[who]
    desk.tokens[who] = (await desk.runtime.createToken(desk.sessionId, { name, personId })).token
  }
}
