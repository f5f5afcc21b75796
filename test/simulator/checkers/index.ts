import type { Plan } from '../plan.ts'
import { checkBudgets } from './budgets.ts'
import { checkChat } from './chat.ts'
import { checkDeletion } from './deletion.ts'
import { checkEditing } from './editing.ts'
import { checkForks } from './forks.ts'
import { checkGates } from './gates.ts'
import { checkHistory } from './history.ts'
import { checkMeanwhile } from './meanwhile.ts'
import { checkNoNagging } from './no-nagging.ts'
import { checkNothingLost } from './nothing-lost.ts'
import type { Outcome } from './outcome.ts'
import { checkPause } from './pause.ts'
import { checkPrivacy } from './privacy.ts'
import { checkRestore } from './restore.ts'
import { checkSettled } from './settled.ts'
import { checkSnapshots } from './snapshots.ts'
import { checkStops } from './stops.ts'
import { checkTakeOver } from './take-over.ts'
import { checkTrueRecord } from './true-record.ts'
import { checkViews } from './views.ts'
import { checkWakes } from './wakes.ts'
import { checkWindows } from './windows.ts'

interface Checker {
  name: string
  check(outcome: Outcome): void | Promise<void>
  /** It runs only if the seed's plan has this. */
  needs?: keyof Plan
  /** Most checkers expect a session to have come to rest, which a deleted one never did. */
  readsDeleted?: true
}

export const CHECKERS = [
  { name: 'settled', check: checkSettled },
  { name: 'nothing-lost', check: checkNothingLost },
  { name: 'gates', check: checkGates, readsDeleted: true },
  { name: 'true-record', check: checkTrueRecord },
  { name: 'no-nagging', check: checkNoNagging },
  { name: 'take-over', check: checkTakeOver },
  { name: 'meanwhile', check: checkMeanwhile },
  { name: 'windows', check: checkWindows, readsDeleted: true },
  { name: 'stops', check: checkStops },
  { name: 'pause', check: checkPause },
  { name: 'budgets', check: checkBudgets },
  { name: 'restore', check: checkRestore, needs: 'changes' },
  { name: 'wakes', check: checkWakes, needs: 'wakes' },
  { name: 'editing', check: checkEditing, needs: 'hasEditing' },
  { name: 'forks', check: checkForks, needs: 'hasForks' },
  { name: 'chat', check: checkChat, needs: 'chat', readsDeleted: true },
  { name: 'deletion', check: checkDeletion, needs: 'hasDeletions', readsDeleted: true },
  { name: 'views', check: checkViews, needs: 'isReadBack' },
  { name: 'snapshots', check: checkSnapshots, needs: 'isReadBack' },
  { name: 'privacy', check: checkPrivacy, needs: 'isReadBack' },
  { name: 'history', check: checkHistory, needs: 'isReadBack' },
] as const satisfies Checker[]

export type CheckerName = (typeof CHECKERS)[number]['name']

export const checkersFor = (plan: Plan, isDeleted = false): (Checker & { name: CheckerName })[] =>
  CHECKERS.filter(({ needs, readsDeleted }: Checker) => (!needs || plan[needs]) && (!isDeleted || readsDeleted))
