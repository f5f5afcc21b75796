import { testServer } from '../support/server.ts'
import agent from './agent.ts'

/** No timer runs out by itself: Enter on an empty line is what closes a batch. */
export const PATIENT = { batch: { window: '1h', typingWindow: '1h', maxWait: '2h' }, undo: { window: '1h' } }

export const ANNIKA = { id: 'staff-1', name: 'annika', role: 'operator' } as const
export const BOB = { id: 'bob', name: 'bob', role: 'operator' } as const
export const PAT = { id: 'customer-7', name: 'Pat', role: 'participant' } as const

/** A server with the session `s`, and the environments in which a command runs as Annika or as Pat. */
export async function openDesk(options: Partial<Parameters<typeof testServer>[0]> = {}) {
  const server = await testServer({ agent, config: PATIENT, ...options })
  const { runtime } = server
  await runtime.create({ id: 's' })
  const tokens = {
    annika: await runtime.createOperator({ name: ANNIKA.name, personId: ANNIKA.id }),
    pat: await runtime.createToken('s', { name: PAT.name, personId: PAT.id }),
  }
  const using = ({ token }: { token: string }) => ({ url: server.url, env: { TURNWISE_TOKEN: token } })
  async function patSays(text: string) {
    await runtime.send('s', { text, now: true }, PAT)
    await runtime.settled('s')
  }
  return { ...server, tokens, using, asAnnika: using(tokens.annika), asPat: using(tokens.pat), patSays }
}
