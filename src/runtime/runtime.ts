import { duration } from '../config/fields.ts'
import type { Command } from '../core/decide.ts'
import { requireOperator } from '../core/decision.ts'
import { causeOf, refuse, TurnwiseError } from '../core/errors.ts'
import type { Call } from '../core/events/actions.ts'
import type { SessionEvent } from '../core/events/index.ts'
import type { Person, Status } from '../core/vocabulary.ts'
import { requireContent } from '../stores/contents.ts'
import { requireHash } from '../view/attachment-urls.ts'
import { type Handoff, handoffOf } from '../view/handoff.ts'
import { redact } from '../view/redact.ts'
import type { Delta, SessionView } from '../view/types.ts'
import { requireAttachment } from './attachments.ts'
import { describeCall } from './calls.ts'
import type { Engine } from './engine.ts'
import { randomId } from './environment.ts'
import { type FollowOptions, follow, oneByOne } from './following.ts'
import type { ListChange } from './hub.ts'
import * as inputs from './inputs.ts'
import { OPERATOR, parseInput, speakerOf } from './inputs.ts'
import { toJson } from './output.ts'
import type { Problem } from './problems.ts'
import { listSessions, readView, type SessionList } from './reading.ts'
import { checkTextSize, newSession, type Receipt } from './sending.ts'

/**
 * Each command resolves after its commit, or rejects with a `TurnwiseError` that says why it was refused.
 * The last argument, `by`, is who gives it: the operator, unless you pass a participant.
 */
export class Runtime {
  readonly #engine: Engine

  /** @internal Use `createRuntime`. */
  constructor(engine: Engine) {
    this.#engine = engine
  }

  /** Accepts a message, and makes the session if it is new. */
  send(sessionId: string, message: inputs.MessageInput, by: Person = OPERATOR): Promise<Receipt> {
    return this.#engine.receive(sessionId, message, by)
  }

  async edit(sessionId: string, messageId: string, input: inputs.EditInput, by: Person = OPERATOR): Promise<void> {
    const { text } = parseInput(inputs.editInput, input)
    checkTextSize(this.#engine.env.config.limits, text)
    await this.#amend(sessionId, { type: 'edit', by, messageId, text })
  }

  withdraw(sessionId: string, messageId: string, by: Person = OPERATOR): Promise<void> {
    return this.#amend(sessionId, { type: 'withdraw', by, messageId })
  }

  /** Closes the message's batch now, or lets a held message go. */
  async release(
    sessionId: string,
    messageId: string,
    input: inputs.ReleaseInput = {},
    by: Person = OPERATOR,
  ): Promise<void> {
    await this.#amend(sessionId, { type: 'release', by, messageId, ...parseInput(inputs.releaseInput, input) })
  }

  async typing(sessionId: string, input: inputs.TypingInput, by: Person = OPERATOR): Promise<void> {
    const { author, active } = parseInput(inputs.typingInput, input)
    await this.#engine.dispatch(sessionId, { type: 'typing', by: speakerOf(by, author), active })
  }

  /** Lets an action pass its gate now: with other `args` if given, and with `allow` from now on. */
  async approve(
    sessionId: string,
    actionId: string,
    input: inputs.ApproveInput = {},
    by: Person = OPERATOR,
  ): Promise<void> {
    const { args, allow } = parseInput(inputs.approveInput, input)
    const edited = args === undefined ? undefined : await this.#editCall(sessionId, actionId, args, by)
    await this.#engine.dispatch(sessionId, { type: 'approve', by, actionId, edited, allow })
  }

  async reject(
    sessionId: string,
    actionId: string,
    input: inputs.RejectInput = {},
    by: Person = OPERATOR,
  ): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'reject', by, actionId, ...parseInput(inputs.rejectInput, input) })
  }

  async revoke(sessionId: string, allowanceId: string, by: Person = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'revoke_allowance', by, allowanceId })
  }

  async answer(sessionId: string, questionId: string, input: inputs.AnswerInput, by: Person = OPERATOR): Promise<void> {
    const answer = parseInput(inputs.answerInput, input)
    checkTextSize(this.#engine.env.config.limits, answer.text ?? '')
    await this.#engine.dispatch(sessionId, { type: 'answer', by, questionId, via: 'api', ...answer })
  }

  async stop(sessionId: string, input: inputs.StopInput = {}, by: Person = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'stop', by, ...parseInput(inputs.stopInput, input) })
  }

  /** Runs the latest turn's failed, stopped or current step again. */
  async retry(sessionId: string, by: Person = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'retry', by })
  }

  async conclude(sessionId: string, input: inputs.ConcludeInput, by: Person = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'conclude', by, ...parseInput(inputs.concludeInput, input) })
  }

  async reopen(sessionId: string, by: Person = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'reopen', by })
  }

  async end(sessionId: string, by: Person = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'end', by })
  }

  /** Ends the session, and gives an idle one with the same title, goal and mode. A second call gives the same one. */
  async restart(sessionId: string, by: Person = OPERATOR): Promise<SessionView> {
    const engine = this.#engine
    const fresh = randomId(engine.env, 2)
    await engine.dispatch(sessionId, { type: 'restart', by, successorId: fresh })
    const { ended, title, goal, mode, channel } = await engine.use(sessionId, ({ committed }) => committed)
    const successorId = ended?.successorId ?? fresh
    const successor = newSession(engine.env, {
      title: title ?? undefined,
      goal: goal ?? undefined,
      mode,
      channel: channel ?? undefined,
      predecessorId: sessionId,
    })
    await engine.dispatch(successorId, { type: 'create', ...successor }).catch((error: unknown) => {
      if (!(error instanceof TurnwiseError && error.code === 'already_exists')) throw error
    })
    return this.view(successorId)
  }

  async create(input: inputs.SessionInput = {}, by: Person = OPERATOR): Promise<SessionView> {
    requireOperator(by, 'create a session')
    const { env } = this.#engine
    const { id = randomId(env, 2), ...fields } = parseInput(inputs.sessionInput, input)
    await this.#engine.dispatch(id, { type: 'create', ...newSession(env, fields) })
    return this.view(id)
  }

  async update(sessionId: string, input: inputs.UpdateInput, by: Person = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'update', by, changes: parseInput(inputs.updateInput, input) })
  }

  /** Erases all of a session, everywhere. */
  async delete(sessionId: string, by: Person = OPERATOR): Promise<void> {
    requireOperator(by, 'delete a session')
    await this.#engine.erase(sessionId)
  }

  /** The last 200 turns and all that is open, or a page of `turns` before the turn numbered `before`. */
  async view(sessionId: string, page: inputs.PageInput = {}, by: Person = OPERATOR): Promise<SessionView> {
    const range = parseInput(inputs.pageInput, page)
    return this.#engine.use(sessionId, ({ env, committed }) => readView(env.store, committed, range, by))
  }

  /** The content of one of a message's attachments, as a view or an event lists it. Only one with `bytes` has any. */
  async readAttachment(
    sessionId: string,
    messageId: string,
    attachment: { url: string },
    by: Person = OPERATOR,
  ): Promise<Uint8Array> {
    const hash = requireHash(attachment)
    return this.#engine.use(sessionId, async ({ env: { store } }) => {
      await requireAttachment(store, sessionId, { messageId, hash }, by)
      return requireContent(store, sessionId, hash)
    })
  }

  /** Sessions, the last updated first. */
  async list(query: inputs.ListInput = {}, by: Person = OPERATOR): Promise<SessionList> {
    requireOperator(by, 'list sessions')
    return listSessions(this.#engine.env.store, query)
  }

  /** What somebody who takes over needs to know. */
  async handoff(sessionId: string, by: Person = OPERATOR): Promise<Handoff> {
    requireOperator(by, 'read the handoff note')
    return handoffOf(await this.view(sessionId, { turns: Number.MAX_SAFE_INTEGER }))
  }

  /** The events that are in the log now. */
  async log(sessionId: string, range: inputs.RangeInput = {}, by: Person = OPERATOR): Promise<SessionEvent[]> {
    const { after, limit } = parseInput(inputs.rangeInput, range)
    const events = await this.#engine.use(sessionId, ({ env }) => env.store.read(sessionId, after, limit))
    return events.map((event) => redact(event, by))
  }

  /** Past events and then live ones. With `deltas`, streamed text also comes at once, ahead of its event. */
  events(sessionId: string, options?: FollowOptions & { deltas?: false }, by?: Person): AsyncIterable<SessionEvent>
  events(
    sessionId: string,
    options: FollowOptions & { deltas: boolean },
    by?: Person,
  ): AsyncIterable<SessionEvent | Delta>
  events(
    sessionId: string,
    options: FollowOptions & { deltas?: boolean } = {},
    by: Person = OPERATOR,
  ): AsyncIterable<SessionEvent | Delta> {
    const { env, sessions } = this.#engine
    const { after } = parseInput(inputs.rangeInput, { after: options.after })
    const { signal, deltas: withDeltas = false } = options
    return oneByOne(follow(env, sessions, sessionId, { after, signal, withDeltas, reader: by }), signal)
  }

  /** Tells of each change to the session list, until the returned function is called. */
  watch(watcher: (change: ListChange) => void): () => void {
    return this.#engine.env.hub.watch(watcher)
  }

  /** Resolves to the session's status once that is not `working`. */
  settled(sessionId: string): Promise<Status> {
    return this.#engine.settled(sessionId)
  }

  /** The faults that last, such as a full disk or a revoked credential. */
  problems(): Problem[] {
    return this.#engine.env.problems.list()
  }

  /** Lets running work finish for up to `grace`, aborts the rest, and closes the store. The next start takes it up. */
  async close({ grace = '0s' }: { grace?: string } = {}): Promise<void> {
    await this.#engine.close(parseInput(duration, grace, 'grace'))
  }

  /** The state knows only undelivered messages, so the store tells a late change from a wrong id. */
  async #amend(sessionId: string, command: Command<'edit' | 'withdraw' | 'release'>): Promise<void> {
    try {
      await this.#engine.dispatch(sessionId, command)
    } catch (error) {
      const mayBeUnknown = error instanceof TurnwiseError && error.code === 'wrong_state'
      if (mayBeUnknown && (await this.#engine.env.store.findMessage(sessionId, command.messageId)) === undefined) {
        refuse('not_found', 'There is no such message in this session.')
      }
      throw error
    }
  }

  async #editCall(sessionId: string, actionId: string, args: unknown, by: Person): Promise<Call | undefined> {
    requireOperator(by, "edit an action's arguments")
    const action = await this.#engine.use(sessionId, ({ committed }) =>
      committed.actions.find(({ id }) => id === actionId),
    )
    try {
      const call = { args: toJson(args) ?? null, description: '' }
      // The core refuses these, and with the right reason.
      if (!action || action.permit) return call
      return await describeCall(this.#engine.env.agent, action.tool, call.args)
    } catch (error) {
      return refuse('invalid_input', causeOf(error))
    }
  }
}
