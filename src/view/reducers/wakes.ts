import { afterComing, type WakeEvents, withWake } from '../../core/events/wakes.ts'
import { ignore, type Reducers, type ViewDraft } from '../draft.ts'
import type { StepView } from '../types.ts'

function noteOnStep(
  draft: ViewDraft,
  stepId: string | undefined,
  change: NonNullable<StepView['wakeChanges']>[0],
): void {
  if (stepId) draft.changeStep(stepId, ({ wakeChanges = [] }) => ({ wakeChanges: [...wakeChanges, change] }))
}

export const wakeReducers: Reducers<WakeEvents> = {
  wake_set(draft, { wake, stepId }) {
    draft.set({ wakes: withWake(draft.header.wakes, wake) })
    noteOnStep(draft, stepId, { id: wake.id, set: wake })
  },
  wake_cancelled(draft, { wakeId, stepId }) {
    draft.set({ wakes: draft.header.wakes.filter(({ id }) => id !== wakeId) })
    noteOnStep(draft, stepId, { id: wakeId })
  },
  wake_came: (draft, event) => draft.set({ wakes: afterComing(draft.header.wakes, event) }),
  wake_told: ignore,
  wakes_slowed: ignore,
  wakes_suspended: ignore,
}
