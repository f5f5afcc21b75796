import type { WakeInput } from '../../runtime/wakes/wake-times.ts'
import type { ServerFlags } from '../commands/options.ts'
import { connect } from './connect.ts'

export type WakeOptions = Omit<WakeInput, 'note' | 'id'> & { json?: boolean }

export async function wake(sessionId: string, note: string, options: ServerFlags & WakeOptions): Promise<void> {
  const { at, every, cron, until, timeZone, key, reminder } = options
  const delay = options.in ?? ((at ?? every ?? cron) === undefined ? '0s' : undefined)
  const input = { note, at, in: delay, every, cron, until, timeZone, key, reminder, for: options.for }
  const receipt = await connect(options).wake(sessionId, input)
  const said = receipt.duplicate ? 'That key has set a wake already, for' : 'The agent is woken at'
  console.log(options.json ? JSON.stringify(receipt) : `${said} ${receipt.dueAt}.`)
}
