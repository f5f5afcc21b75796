import type { Step } from '../../src/index.ts'
import type { Dice } from './dice.ts'
import type { WakeRequest } from './ledger.ts'
import { SECRET } from './people.ts'
import type { World } from './world.ts'

const EVERY_MS = 60_000

/** A wake as a person or the agent may ask for it. `nowMs` is by their server's clock. */
export function newWakeRequest(world: World, dice: Dice, nowMs: number, isReminder: boolean): WakeRequest {
  const times = dice.pick([1, 1, 1, 1, 2, 3])
  return {
    note: `${isReminder ? 'remember' : SECRET} ${world.now().order}.`,
    dueMs: nowMs + dice.pick(world.plan.wakes?.delaysMs ?? []),
    everyMs: times > 1 ? EVERY_MS : undefined,
    times,
    isReminder,
  }
}

export function wakeInputOf({ note, dueMs, everyMs, times, isReminder }: WakeRequest): Parameters<Step['wake']>[0] {
  const once = { note, at: new Date(dueMs).toISOString(), reminder: isReminder }
  if (everyMs === undefined) return once
  return { ...once, every: `${everyMs}ms`, until: new Date(dueMs + (times - 1) * everyMs).toISOString() }
}
