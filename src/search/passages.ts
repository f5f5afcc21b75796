import type { Roster } from '../core/people/people.ts'
import { initialState } from '../core/state/index.ts'
import type { QuestionContent } from '../core/state/questions.ts'
import type { Answer } from '../core/vocabulary.ts'
import { evolve, type SessionEvent } from '../extended-core.ts'
import { type IndexUpdate, type Mark, MOST_PARTS, type Passage } from '../stores/search-index.ts'
import { emptyView, reduceView } from '../view/reduce.ts'
import { isAmendable } from '../view/reducers/messages.ts'
import type { SessionView, StepView } from '../view/types.ts'
import { audienceOf } from './audiences.ts'
import type { Said } from './match.ts'
import { wordsOf } from './words.ts'

// A log's passages are what the view's reducer shows of it. An event only says which text is new, and who may read it.

const PART_CHARS = 16_000
/** Longer than a search can be, so that words that stand together are in one part. */
const OVERLAP_CHARS = 600
/** Below every event's, so that what was said is shown in preference. */
const NUMBERS = { goal: 0, title: 1 }

type Open = Pick<SessionView, 'messages' | 'turns' | 'actions' | 'questions'>

/** Where a text is in the index. Any other text gets another number, so two indexers never disagree about a passage. */
type IndexedText = Pick<Passage, 'number' | 'audience' | 'turn'>

/** A mark's state: only what later events can still change, so its size doesn't grow with the session. */
interface Progress {
  roster: Roster
  open: Open
  /** By `keyOf`. Marks are stored with this field's name. */
  entries: [string, IndexedText][]
}

type Shown = Said & { turn: number | null | undefined }

export type IndexChanges = Required<Pick<IndexUpdate, 'removed' | 'added' | 'moved' | 'mark'>>

const NOTHING_OPEN: Open = { messages: [], turns: [], actions: [], questions: [] }

const progressOf = (mark: Mark | undefined): Progress =>
  mark ? JSON.parse(mark.state) : { roster: { people: [], authors: [] }, open: NOTHING_OPEN, entries: [] }

export const rosterAt = (mark: Mark | undefined): Roster => progressOf(mark).roster

const keyOf = (kind: Said['kind'], id: string | null): string => `${kind} ${id}`

const linesOf = (...lines: (string | undefined)[]): string => lines.filter(Boolean).join('\n')
const questionText = ({ text, options, context }: QuestionContent): string => linesOf(text, context, ...options)
const answerText = ({ label, text }: Pick<Answer, 'label' | 'text'>): string => linesOf(label, text)

/** What these events, which follow the mark, change in the index. */
export function changesBy(sessionId: string, mark: Mark | undefined, events: readonly SessionEvent[]): IndexChanges {
  const before = progressOf(mark)
  const view = reduceView({ ...emptyView(sessionId), ...before.open }, events)
  const texts = new Map(before.entries)
  const shown = shownIn(view)
  const [removed, fresh] = [new Set<number>(), new Set<string>()]
  for (const event of events) {
    for (const { key, number = event.seq + 1, audience } of textsIn(event, texts)) {
      const replaced = texts.get(key)
      // An earlier try may have written some of it. A title or goal is replaced in place.
      if (replaced || number <= NUMBERS.title) removed.add(replaced?.number ?? number)
      texts.set(key, { number, audience, turn: replaced?.turn ?? null })
      fresh.add(key)
    }
  }
  const added: Passage[] = []
  const moved: IndexChanges['moved'][number][] = []
  for (const [key, indexed] of texts) {
    const { turn = indexed.turn, ...said } = shown.get(key) ?? {}
    if (!('text' in said)) removed.add(indexed.number)
    else if (fresh.has(key)) added.push(...passagesOf(said, { ...indexed, turn }))
    // An earlier try may have written parts of a long text, with the turn that it had then.
    if ('text' in said && (fresh.has(key) ? said.text.length > PART_CHARS : turn !== indexed.turn))
      moved.push({ number: indexed.number, turn })
    texts.set(key, { ...indexed, turn })
  }
  const open = stillOpen(view)
  const changeable = shownIn({ ...open, title: null, goal: null })
  const progress: Progress = {
    roster: rosterAfter(before.roster, events),
    open,
    entries: [...texts].filter(([key]) => changeable.has(key)),
  }
  return { removed: [...removed], added, moved, mark: { seq: view.seq, state: JSON.stringify(progress) } }
}

/** Passes over events that cannot be read. They may have taken back whatever was open, so that is forgotten. */
export function changesSkippingTo(seq: number, mark: Mark | undefined): IndexChanges {
  const { roster, entries: texts } = progressOf(mark)
  const state = JSON.stringify({ roster, open: NOTHING_OPEN, entries: [] } satisfies Progress)
  return { removed: texts.map(([, { number }]) => number), added: [], moved: [], mark: { seq, state } }
}

/** The texts that an event brings or completes. */
function textsIn(
  event: SessionEvent,
  texts: ReadonlyMap<string, IndexedText>,
): { key: string; audience: string; number?: number }[] {
  switch (event.type) {
    case 'session_created':
    case 'session_updated':
      return (['goal', 'title'] as const)
        .filter((kind) => event[kind] !== undefined)
        .map((kind) => ({
          key: keyOf(kind, null),
          number: NUMBERS[kind],
          audience: audienceOf(event, (each) => each[kind] ?? ''),
        }))
    case 'message_received':
      return [{ key: keyOf('message', event.id), audience: audienceOf(event, ({ text }) => text, event.author) }]
    case 'message_edited': {
      const key = keyOf('message', event.id)
      const audience = texts.get(key)?.audience
      return audience === undefined ? [] : [{ key, audience }]
    }
    case 'step_ended': {
      const { seq, at, stepId } = event
      const written: SessionEvent<'text_written'> = { type: 'text_written', seq, at, stepId, offset: 0, text: 'reply' }
      return [{ key: keyOf('reply', stepId), audience: audienceOf(written, ({ text }) => text) }]
    }
    case 'question_asked': {
      const { id, to } = event.question
      return [{ key: keyOf('question', id), audience: audienceOf(event, (each) => questionText(each.question), to) }]
    }
    case 'question_answered': {
      const { questionId, by } = event.answer
      return [{ key: keyOf('answer', questionId), audience: audienceOf(event, (each) => answerText(each.answer), by) }]
    }
    default:
      return []
  }
}

/** All that a view shows as said, by `keyOf`. A `turn` is undefined if that turn is no longer in the view. */
function shownIn(view: Open & Pick<SessionView, 'title' | 'goal'>): Map<string, Shown> {
  const shown = new Map<string, Shown>()
  const add = (said: Shown): void => void shown.set(keyOf(said.kind, said.id), said)
  const numbers = new Map(view.turns.map(({ id, number }) => [id, number]))
  function turnOf(turnId: string | undefined, seq: number): number | undefined {
    if (turnId !== undefined) return numbers.get(turnId)
    const latest = view.turns.findLast((turn) => turn.seq <= seq)
    return latest?.number ?? ((view.turns[0]?.number ?? 1) === 1 ? 1 : undefined)
  }
  for (const kind of ['title', 'goal'] as const) {
    const text = view[kind]
    if (text !== null) add({ kind, id: null, author: null, text, turn: null })
  }
  for (const message of view.messages) {
    const { id, author, text, state, turnId, placedSeq } = message
    if (state !== 'withdrawn')
      add({ kind: 'message', id, author, text, turn: isAmendable(message) ? null : turnOf(turnId, placedSeq) })
  }
  for (const { number, steps } of view.turns) {
    for (const { id, state, text } of steps)
      if (state !== 'discarded') add({ kind: 'reply', id, author: null, text, turn: number })
  }
  for (const question of view.questions) {
    const { id, answer, state, turnId, seq } = question
    const turn = turnOf(turnId, seq)
    if (state !== 'withdrawn') add({ kind: 'question', id, author: null, text: questionText(question), turn })
    if (answer) add({ kind: 'answer', id, author: answer.by, text: answerText(answer), turn })
  }
  return shown
}

/** The part of a view that later events can change, without the texts that the index has already. */
function stillOpen({ messages, turns, actions, questions }: SessionView): Open {
  const latest = turns.at(-1)
  const openActions = actions.filter(({ endedAt }) => endedAt === undefined)
  const openQuestions = questions.filter(({ state }) => state === 'open' || state === 'expired')
  const isNeeded = ({ id, seq }: { id: string; seq: number }, index: number): boolean =>
    id === latest?.id ||
    [...openActions, ...openQuestions].some(({ turnId }) => turnId === id) ||
    openQuestions.some((each) => each.seq > seq && each.seq < (turns[index + 1]?.seq ?? 0))
  // Retry discards the text of a step that failed or was stopped.
  const bare = (step: StepView): StepView[] =>
    step.state === 'done' || step.state === 'discarded'
      ? []
      : [{ ...step, text: step.state === 'live' ? step.text : '', thought: '', activities: [], answers: [] }]
  return {
    messages: messages
      .filter((message) => isAmendable(message) || (message.turnId === latest?.id && latest && latest.state !== 'done'))
      .map((message) => ({ ...message, text: '', attachments: [] })),
    turns: turns.filter(isNeeded).map((turn) => ({
      ...turn,
      messageIds: [],
      text: '',
      addenda: [],
      addendaText: '',
      steps: turn.steps.flatMap(bare),
    })),
    actions: openActions.map((action) => ({ ...action, args: null, preview: undefined, liveOutput: '' })),
    questions: openQuestions.map((question) => ({ ...question, text: '', context: undefined })),
  }
}

const ROSTER_EVENTS = new Set<SessionEvent['type']>(['person_joined', 'message_received', 'question_answered'])

function rosterAfter(roster: Roster, events: readonly SessionEvent[]): Roster {
  const blank = initialState('')
  let { people, authors } = roster
  for (const event of events)
    if (ROSTER_EVENTS.has(event.type)) ({ people, authors } = evolve({ ...blank, people, authors }, event))
  return { people, authors }
}

function passagesOf(said: Said, indexed: IndexedText): Passage[] {
  return partsOf(said.text).flatMap((text, part) => {
    const words = wordsOf(text)
    return words === ' ' ? [] : { ...indexed, part, words, content: JSON.stringify({ ...said, text }) }
  })
}

function partsOf(text: string): string[] {
  const parts: string[] = []
  // No part begins with the end of a word, which a search would take for a word's beginning.
  const cutAfter = (index: number): number => index + Math.max(0, text.slice(index, index + OVERLAP_CHARS).search(/\s/))
  for (let start = 0; start < text.length && parts.length < MOST_PARTS; ) {
    const end = start + PART_CHARS
    parts.push(text.slice(start, end + 2 * OVERLAP_CHARS).toWellFormed())
    start = end + 2 * OVERLAP_CHARS >= text.length ? text.length : cutAfter(end)
  }
  return parts
}
