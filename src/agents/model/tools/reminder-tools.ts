import { z } from 'zod'
import { formatDuration } from '../../../config/duration.ts'
import type { Wake } from '../../../core/state/wakes.ts'
import { toMs } from '../../../core/time.ts'
import type { Step } from '../../../runtime/agent/agent.ts'
import type { HistoryEntry, HistoryReply } from '../../../view/history.ts'
import { named } from '../../adapters/remarks.ts'
import { currentTurn } from '../prompt/fitting.ts'
import { localTime } from '../prompt/times.ts'
import { filledIn, type OwnTool, ownTool } from './own-tool.ts'

const SET = 'set_reminder'
const LIST = 'list_reminders'
const CANCEL = 'cancel_reminder'
export const REMINDER_TOOLS = [SET, LIST, CANCEL]

const CANCELLED = 'It is cancelled.'

const localOf = (at: string, timeZone: string): string => localTime(toMs(at), timeZone).full

const setResult = ({ id, dueAt }: Pick<Wake, 'id' | 'dueAt'>, timeZone: string): string =>
  `It is set for ${localOf(dueAt, timeZone)}, with the id ${id}.`

const patternOf = ({ recurrence }: Wake): { cron?: string; every?: string } =>
  !recurrence ? {} : 'cron' in recurrence ? { cron: recurrence.cron } : { every: formatDuration(recurrence.everyMs) }

function describe(wake: Wake, timeZone: string): string {
  const pattern = Object.entries(patternOf(wake)).map(([name, value]) => `, ${name} ${value}`)
  const until = wake.recurrence?.untilAt ? `, until ${localOf(wake.recurrence.untilAt, timeZone)}` : ''
  return `${wake.id}: ${localOf(wake.dueAt, timeZone)}${pattern.join('')}${until}: ${named(wake.note)}`
}

export function reminderTools(step: Step): [string, OwnTool][] {
  const set = ownTool(
    'Sets a reminder, or with "id" replaces one. You get a turn at its time. Without this call nothing comes.',
    () =>
      z.object({
        note: z.string().describe('What it is about, in words that they can read.'),
        at: z.string().optional().describe('Their local time, such as "2030-01-31T09:00".'),
        in: z.string().optional().describe('In place of "at": a delay, such as "20m" or "3d".'),
        every: z.string().optional().describe('To repeat it from then on, such as "1d" or "14d".'),
        cron: z.string().optional().describe('In place of those three, such as "0 9 * * MON-FRI".'),
        until: z.string().optional(),
        asked: z.boolean().optional().describe('False if it is your own idea to look again later.'),
        id: z.string().optional(),
      }),
    ({ asked, note, ...when }) => setResult(step.wake({ note, ...filledIn(when), reminder: asked }), step.timeZone),
  )
  const list = ownTool(
    'Lists their reminders, with ids.',
    () => z.object({}),
    () => step.pendingWakes.map((wake) => describe(wake, step.timeZone)).join('\n') || 'There are none.',
  )
  const cancel = ownTool(
    'Cancels a reminder.',
    () => z.object({ id: z.string() }),
    ({ id }) => {
      step.cancelWake(id)
      return CANCELLED
    },
  )
  return [
    [SET, set],
    [LIST, list],
    [CANCEL, cancel],
  ]
}

/** A reply's calls of these tools. A model that saw only its own "I have set it" would learn to say that without a call. */
export function reminderCalls(
  { wakeChanges = [] }: HistoryReply,
  timeZone: string,
): { id: string; tool: string; args: object; result: string }[] {
  return wakeChanges.map(({ id, set }) => {
    if (!set) return { id, tool: CANCEL, args: { id }, result: CANCELLED }
    const pattern = patternOf(set)
    const at = pattern.cron ? undefined : localOf(set.dueAt, timeZone).replace(/^\w+ (\S+) /, '$1T')
    const args = { note: set.note, ...filledIn({ at, ...pattern }), asked: set.reminder === true }
    return { id, tool: SET, args, result: setResult(set, timeZone) }
  })
}

/** Whether only wakes are waiting on this turn, and no reminder among them has yet to be said. */
export function mayStaySilent(history: readonly HistoryEntry[]): boolean {
  const turn = currentTurn(history)
  const entries = history.slice(history.findLastIndex((entry) => entry.turn !== undefined && entry.turn < turn) + 1)
  const input = entries.filter((entry) => entry.turn === turn && entry.type !== 'reply' && entry.type !== 'remark')
  const hasSpoken = entries.some(({ type, text }) => type === 'reply' && text !== '')
  return input.length > 0 && input.every((each) => each.type === 'wake' && (hasSpoken || !each.reminder || each.told))
}
