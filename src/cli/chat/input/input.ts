import type { QuestionView } from '../../../client/index.ts'
import { newId } from '../../../client/outgoing.ts'
import { stopMeantBy } from '../../../client/typed-stop.ts'
import { causeOf, hasCode } from '../../../core/errors.ts'
import { STRATEGIES } from '../../../core/vocabulary.ts'
import type { StopInput } from '../../../runtime/inputs.ts'
import type { Chat } from '../controls/control.ts'
import { readControl, submit, suggest } from '../controls/index.ts'
import { looksLikeNote } from '../controls/plain-line.ts'
import type { Conversation } from '../conversation.ts'
import type { Display } from '../display/display.ts'
import { canStop, isInFlight, openForOperators } from '../reader.ts'
import type { Composer } from './composer.ts'
import { EditHold } from './edit-hold.ts'
import { EDITING_KEYS, sharedStart } from './editing.ts'
import type { KeyListener } from './keyboard.ts'

/** Well within the time after which a typing signal lapses. */
const TYPING_EVERY_MS = 1500

/** What each key does. Requests leave in the order of their keys, but for a stop, which names the lines that it passes. */
export class Input implements KeyListener {
  readonly #conversation: Conversation
  readonly #composer: Composer
  readonly #display: Display
  readonly #editHold: EditHold
  readonly #stopFollowing: () => void
  readonly #leave: (cause?: Error) => void
  /** The questions for operators that were open while this line was written. A colleague may answer first. */
  #questions: QuestionView[] = []
  #requests: Promise<unknown> = Promise.resolve()
  #typingSinceMs: number | undefined
  /** Lines that were entered and that the server has not answered yet, by the id that each has as a message. */
  readonly unanswered = new Map<string, string>()

  constructor(conversation: Conversation, composer: Composer, display: Display, leave: (cause?: Error) => void) {
    this.#leave = leave
    this.#conversation = conversation
    this.#composer = composer
    this.#display = display
    this.#editHold = new EditHold(conversation)
    this.#stopFollowing = conversation.onChange(() => this.#editHold.follow(composer.text))
  }

  close(): void {
    this.#stopFollowing()
    this.#editHold.leave()
  }

  /** Resolves when every request so far has had its answer. */
  get answered(): Promise<unknown> {
    return this.#requests
  }

  text(text: string): void {
    this.#edit((composer) => composer.insert(text))
  }

  key(name: string): void {
    const isEmpty = this.#composer.text === ''
    const editing = EDITING_KEYS[name]
    if (name === 'return') this.#enter()
    else if (name === 'escape') this.#stop()
    else if (name === 'tab') this.#complete()
    else if (name === 'shift+tab') this.#nextStrategy()
    else if (name === 'ctrl+c' && !isEmpty) this.#edit((composer) => composer.take())
    else if (name === 'ctrl+c' && this.#canStop()) this.#stop()
    else if (name === 'ctrl+c' || (name === 'ctrl+d' && isEmpty)) this.#leave()
    else if (editing) this.#edit(editing)
    this.#display.refresh()
  }

  #enter(): void {
    const line = this.#composer.take()
    this.#editHold.leave()
    this.#display.error = ''
    if (line.trim() === '') this.#request(() => this.#conversation.sendNow())
    else if (readControl(line)?.name === 'quit') this.#leave()
    else this.#submit(line)
  }

  #submit(line: string): void {
    const id = newId()
    const chat = this.#chatFor(id)
    const stop = this.#stopIn(line)
    if (stop) this.#stopAhead(stop)
    this.unanswered.set(id, line)
    const questions = this.#questions
    this.#questions = []
    const giveBack = (): void => this.#offer(line, questions)
    this.#request(() => submit(line, chat, questions).finally(() => this.unanswered.delete(id)), giveBack)
    // A message ends the typing by itself, and an edit leaves its batch open for more.
    const control = readControl(line)
    if (control && control.name !== 'edit') this.#reportTyping()
    this.#typingSinceMs = undefined
  }

  #chatFor(id: string): Chat {
    const conversation = this.#conversation
    return {
      conversation,
      shown: conversation.snapshot.view,
      send: (text, whileBusy) => conversation.send(text, { id, whileBusy, reportsTyping: true }),
      show: (text) => this.#display.show(text),
      offer: (line) => this.#offer(line),
      quit: () => this.#leave(),
    }
  }

  #stopIn(line: string): StopInput | undefined {
    const control = readControl(line)
    if (control) return control.name === 'stop' && control.argument === '' ? {} : undefined
    return stopMeantBy({ text: line }, this.#conversation.snapshot.view)
  }

  /**
   * Stops now if earlier lines are still on their way, and has them held. The stop must also be given in its place,
   * because what it passes may start the work anew, as /retry does.
   */
  #stopAhead(stop: StopInput): void {
    const { client, id, exists } = this.#conversation
    if (!exists || this.unanswered.size === 0) return
    const stopping = client.stop(id, { ...stop, unsentIds: [...this.unanswered.keys()] })
    this.#requests = Promise.all([this.#requests, this.#reported(stopping)])
  }

  #canStop(): boolean {
    const { view, connection } = this.#conversation.snapshot
    return (
      connection === 'live' &&
      view?.status !== 'stopped' &&
      (canStop(view, this.#conversation.reader) || this.unanswered.size > 0)
    )
  }

  #stop(): void {
    const conversation = this.#conversation
    if (!isInFlight(conversation.snapshot.view) && this.unanswered.size === 0) return
    this.#stopAhead({})
    this.#request(() => conversation.client.stop(conversation.id))
  }

  #complete(): void {
    const completed = sharedStart(suggest(this.#composer.text, this.#conversation).completions)
    if (completed) this.#edit((composer) => composer.set(completed))
  }

  #nextStrategy(): void {
    const { whileBusy } = this.#conversation
    this.#conversation.whileBusy = STRATEGIES[whileBusy ? STRATEGIES.indexOf(whileBusy) + 1 : 0]
  }

  #edit(change: (composer: Composer) => unknown): void {
    change(this.#composer)
    this.#editHold.follow(this.#composer.text)
    this.#noteQuestions()
    this.#display.error = ''
    // Somebody who has erased a word is about to write another, so the signal is left to lapse.
    if (this.#composer.text !== '') this.#reportTyping()
    this.#display.refresh()
  }

  /** What has been typed since is never overwritten: the line is still in the history. */
  #offer(line: string, questions: QuestionView[] = []): void {
    if (this.#composer.text !== '') return
    this.#composer.set(line)
    this.#editHold.follow(line)
    this.#questions = questions
    this.#noteQuestions()
  }

  #noteQuestions(): void {
    const open = openForOperators(this.#conversation.snapshot.view)
    if (this.#composer.text === '') this.#questions = []
    else if (open.length > 0) this.#questions = open
  }

  #reportTyping(): void {
    const { client, id, snapshot } = this.#conversation
    // A note holds nothing back, and so neither does writing one.
    const active = this.#composer.text !== '' && !looksLikeNote(this.#composer.text)
    const sinceMs = this.#typingSinceMs
    const isDue = active ? sinceMs === undefined || Date.now() - sinceMs >= TYPING_EVERY_MS : sinceMs !== undefined
    const hasTimer = snapshot.view?.batches.length || snapshot.view?.actions.some(({ dueAt }) => dueAt)
    if (!isDue || !(hasTimer || this.unanswered.size > 0) || snapshot.connection !== 'live') return
    this.#typingSinceMs = active ? Date.now() : undefined
    // A lost signal only lets a timer run out as it would have anyway.
    this.#request(() => client.typing(id, { active }).catch(() => {}))
  }

  #request(send: () => Promise<unknown>, giveBack?: () => void): void {
    this.#requests = this.#reported(this.#requests.then(send), giveBack)
  }

  async #reported(request: Promise<unknown>, giveBack?: () => void): Promise<void> {
    try {
      await request
    } catch (error) {
      this.#display.error = causeOf(error)
      giveBack?.()
      if (hasCode(error, 'unauthorized')) this.#leave(error)
    }
    this.#display.refresh()
  }
}
