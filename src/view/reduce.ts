import type { EventBodies, EventType, SessionEvent } from '../extended-core.ts'
import { type Reducers, ViewDraft } from './draft.ts'
import { actionReducers, writeOutput } from './reducers/actions.ts'
import { addendaReducers } from './reducers/addenda.ts'
import { pauseReducers, peopleReducers } from './reducers/floor.ts'
import { forkReducers } from './reducers/forks.ts'
import { messageReducers } from './reducers/messages.ts'
import { channelReducers, questionReducers } from './reducers/questions.ts'
import { sessionReducers } from './reducers/session.ts'
import { summaryReducers, turnReducers, writeText } from './reducers/turns.ts'
import { wakeReducers } from './reducers/wakes.ts'
import type { Delta, SessionView } from './types.ts'

const REDUCERS: Reducers<EventBodies> = {
  ...sessionReducers,
  ...peopleReducers,
  ...pauseReducers,
  ...messageReducers,
  ...turnReducers,
  ...actionReducers,
  ...questionReducers,
  ...wakeReducers,
  ...forkReducers,
  ...channelReducers,
  ...addendaReducers,
  ...summaryReducers,
}

export function emptyView(id: string): SessionView {
  return {
    id,
    seq: 0,
    createdAt: '',
    updatedAt: '',
    status: 'idle',
    needsYou: false,
    mode: 'normal',
    title: null,
    goal: null,
    opening: null,
    channel: null,
    owner: null,
    assignee: null,
    metadata: {},
    people: [],
    paused: null,
    takenOver: null,
    takeOverRequest: null,
    addenda: null,
    allowances: [],
    wakes: [],
    recommendation: null,
    citable: null,
    verdict: null,
    successorId: null,
    forkedFrom: null,
    forks: [],
    filesRestore: null,
    summary: null,
    messages: [],
    batches: [],
    turns: [],
    notices: [],
    actions: [],
    questions: [],
    earlier: null,
  }
}

/** The view after these events and deltas. Events that it already shows, and types that it doesn't know, are skipped. */
export function reduceView(view: SessionView, updates: Iterable<SessionEvent | Delta>): SessionView {
  const draft = new ViewDraft(view)
  for (const update of updates) {
    if (update.type === 'text_delta') writeText(draft, update)
    else if (update.type === 'output_delta') writeOutput(draft, update)
    else if (update.seq > draft.header.seq) applyEvent(draft, update)
  }
  return draft.finish()
}

export function applyEvent<Type extends EventType>(draft: ViewDraft, event: SessionEvent<Type>): void {
  if (Object.hasOwn(REDUCERS, event.type)) REDUCERS[event.type](draft, event)
  draft.header.seq = event.seq
  draft.header.updatedAt = event.at
}
