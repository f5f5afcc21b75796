import type { Stamp } from '../core/events/fold.ts'
import { withEvidence } from '../core/state/evidence.ts'
import type { Evidence } from '../core/vocabulary.ts'
import type {
  ActionView,
  BatchView,
  MessageView,
  NoticeView,
  QuestionView,
  SessionView,
  StepView,
  TurnView,
  ViewHeader,
} from './types.ts'

type Change<Item> = (item: Item) => Partial<Item>

/** For each event of a group, what it does to the view. */
export type Reducers<Events> = { [Type in keyof Events]: (draft: ViewDraft, event: Events[Type] & Stamp) => void }

export function ignore(): void {}

/** A list that is copied at most once, however many events touch it. A change to an item that it lacks is ignored. */
class ListDraft<Item extends object> {
  #items: Item[]
  #isCopy = false
  hasMissed = false

  constructor(items: Item[]) {
    this.#items = items
  }

  get items(): Item[] {
    return this.#items
  }

  replace(items: Item[]): void {
    this.#items = items
    this.#isCopy = true
  }

  add(item: Item): void {
    this.#own().push(item)
  }

  change(id: string, change: Change<Item>): void {
    const index = this.#items.findLastIndex((item) => 'id' in item && item.id === id)
    const item = this.#items[index]
    if (item) this.#own()[index] = { ...item, ...change(item) }
    else this.hasMissed = true
  }

  /** Removes the items that match, and gives them. */
  takeOut(matches: (item: Item) => boolean): Item[] {
    const taken = this.#items.filter(matches)
    if (taken.length > 0) this.replace(this.#items.filter((item) => !matches(item)))
    return taken
  }

  changeWhere(matches: (item: Item) => boolean, change: Change<Item>, from = 0): void {
    for (let index = from; index < this.#items.length; index++) {
      const item = this.#items[index]
      if (item && matches(item)) this.#own()[index] = { ...item, ...change(item) }
    }
  }

  #own(): Item[] {
    if (!this.#isCopy) this.replace([...this.#items])
    return this.#items
  }
}

/** The next view, in the making. Whatever doesn't change keeps its identity, so that a UI can skip it. */
export class ViewDraft {
  readonly header: ViewHeader & Pick<SessionView, 'earlier'>
  readonly messages: ListDraft<MessageView>
  readonly batches: ListDraft<BatchView>
  readonly turns: ListDraft<TurnView>
  readonly notices: ListDraft<NoticeView>
  readonly actions: ListDraft<ActionView>
  readonly questions: ListDraft<QuestionView>
  /** No message before this index is in a batch, so folding a long log need not look at them again and again. */
  waitingFrom = 0

  constructor({ messages, batches, turns, notices, actions, questions, ...header }: SessionView) {
    this.header = header
    this.messages = new ListDraft(messages)
    this.batches = new ListDraft(batches)
    this.turns = new ListDraft(turns)
    this.notices = new ListDraft(notices)
    this.actions = new ListDraft(actions)
    this.questions = new ListDraft(questions)
  }

  /** Whether an event was about something from before the view's window. */
  get hasMissed(): boolean {
    return this.messages.hasMissed || this.turns.hasMissed || this.actions.hasMissed || this.questions.hasMissed
  }

  set(fields: Partial<ViewHeader>): void {
    Object.assign(this.header, fields)
  }

  addEvidence(item: Evidence): void {
    this.header.citable &&= withEvidence(this.header.citable, item)
  }

  changeTurn(turnId: string, change: Change<TurnView>): void {
    this.turns.change(turnId, (turn) => {
      const changed = { ...turn, ...change(turn) }
      return { ...changed, text: mainText(changed) + changed.addendaText }
    })
  }

  changeStep(stepId: string, change: Change<StepView>): void {
    const turn = this.turns.items.findLast(({ steps }) => steps.some(({ id }) => id === stepId))
    if (!turn) this.turns.hasMissed = true
    else
      this.changeTurn(turn.id, ({ steps }) => ({
        steps: steps.map((step) => (step.id === stepId ? { ...step, ...change(step) } : step)),
      }))
  }

  finish(): SessionView {
    return {
      ...this.header,
      messages: this.messages.items,
      batches: this.batches.items,
      turns: this.turns.items,
      notices: this.notices.items,
      actions: this.actions.items,
      questions: this.questions.items,
    }
  }
}

/** A turn's steps in reading order: the main round, then each parallel round whole. */
export function roundsOf({ steps }: Pick<TurnView, 'steps'>): StepView[][] {
  if (steps.every(({ roundId }) => roundId === undefined)) return [steps]
  const rounds = new Map<string | undefined, StepView[]>([[undefined, []]])
  for (const step of steps) rounds.set(step.roundId, [...(rounds.get(step.roundId) ?? []), step])
  return [...rounds.values()]
}

/** A turn's text without its addenda. */
export function mainText(turn: Pick<TurnView, 'steps'>): string {
  let joined = ''
  for (const round of roundsOf(turn)) {
    for (const { state, text } of round) {
      if (state !== 'discarded' && text !== '') joined += joined === '' ? text : `\n\n${text}`
    }
  }
  return joined
}
