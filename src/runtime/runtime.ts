import { duration } from '../config/fields.ts'
import { hasCode, refuse } from '../core/errors.ts'
import { OPERATOR } from '../core/people/people.ts'
import type { Person, PersonInput, Status } from '../core/vocabulary.ts'
import type { Command, SessionEvent } from '../extended-core.ts'
import { requireContent } from '../stores/contents.ts'
import { requireHash } from '../view/attachment-urls.ts'
import { Projection } from '../view/audience/projection.ts'
import { type Handoff, handoffOf } from '../view/handoff.ts'
import type { Delta, SessionView } from '../view/types.ts'
import { editCall } from './agent/edited-calls.ts'
import { explainGate, type GateExplanation } from './agent/explaining.ts'
import type { Engine } from './engine.ts'
import * as forks from './forks/fork.ts'
import type { Changes, RestorePreview } from './forks/working-folder.ts'
import * as inputs from './inputs.ts'
import { parseInput } from './inputs.ts'
import { requireAttachment } from './messages/attachments.ts'
import { checkTextSize, type Receipt } from './messages/checking.ts'
import { type Account, type Link, link, listLinks, unlink } from './people/accounts.ts'
import * as issuing from './people/issuing.ts'
import * as memory from './people/memory.ts'
import { entitled, relayedFor, toPerson } from './people/person.ts'
import type { IssuedToken, TokenInfo } from './people/tokens.ts'
import type { Problem } from './plugins/problems.ts'
import type { ListChange } from './reading/broadcaster.ts'
import { type FollowOptions, follow, oneByOne } from './reading/following.ts'
import { listSessions, type SessionList } from './reading/listing.ts'
import { readOutline, readView } from './reading/reading.ts'
import { openSession, restartSession } from './sessions/opening.ts'
import type { WakeInput } from './wakes/wake-times.ts'
import { setWake, type WakeReceipt } from './wakes/wakes.ts'

/**
 * Each command resolves after its commit, or rejects with a `TurnwiseError` that says why it was refused.
 * The last argument, `by`, is who gives it: the first operator, unless you pass another person.
 */
export class Runtime {
  readonly #engine: Engine

  /** @internal Use `createRuntime`. */
  constructor(engine: Engine) {
    this.#engine = engine
  }

  /** Accepts a message, and makes the session if it is new. */
  send(sessionId: string, message: inputs.MessageInput, by: PersonInput = OPERATOR): Promise<Receipt> {
    return this.#engine.receive(sessionId, message, by)
  }

  async edit(sessionId: string, messageId: string, input: inputs.EditInput, by: PersonInput = OPERATOR): Promise<void> {
    const { text } = parseInput(inputs.editInput, input)
    checkTextSize(this.#engine.env.config.limits, text)
    await this.#amend(sessionId, { type: 'edit', by: toPerson(by), messageId, text })
  }

  /** Keeps a message from being delivered while somebody edits it. The hold lapses unless it is renewed. */
  async editing(
    sessionId: string,
    messageId: string,
    input: inputs.EditingInput,
    by: PersonInput = OPERATOR,
  ): Promise<void> {
    const { active } = parseInput(inputs.editingInput, input)
    await this.#amend(sessionId, { type: 'editing', by: toPerson(by), messageId, active })
  }

  /** Puts queued messages in this order. It is refused if one of them has been delivered meanwhile. */
  async reorder(sessionId: string, input: inputs.QueueInput, by: PersonInput = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, {
      type: 'reorder',
      by: toPerson(by),
      ...parseInput(inputs.queueInput, input),
    })
  }

  async withdraw(sessionId: string, messageId: string, by: PersonInput = OPERATOR): Promise<void> {
    await this.#amend(sessionId, { type: 'withdraw', by: toPerson(by), messageId })
  }

  /** Closes the message's batch now, or lets a held message go. */
  async release(
    sessionId: string,
    messageId: string,
    input: inputs.ReleaseInput = {},
    by: PersonInput = OPERATOR,
  ): Promise<void> {
    await this.#amend(sessionId, {
      type: 'release',
      by: toPerson(by),
      messageId,
      ...parseInput(inputs.releaseInput, input),
    })
  }

  async typing(sessionId: string, input: inputs.TypingInput, by: PersonInput = OPERATOR): Promise<void> {
    const { author, active } = parseInput(inputs.typingInput, input)
    const person = toPerson(by)
    await this.#engine.dispatch(sessionId, { type: 'typing', by: person, author: relayedFor(person, author), active })
  }

  /** Lets an action pass its gate now: with other `args` if given, and with `allow` its like from now on. */
  async approve(
    sessionId: string,
    actionId: string,
    input: inputs.ApproveInput = {},
    by: PersonInput = OPERATOR,
  ): Promise<void> {
    const { args, allow, announcedSeq } = parseInput(inputs.approveInput, input)
    const edited = args === undefined ? undefined : await editCall(this.#engine, sessionId, actionId, args, by)
    await this.#engine.dispatch(sessionId, {
      type: 'approve',
      by: toPerson(by),
      actionId,
      edited,
      allow: allow || undefined,
      announcedSeq,
    })
  }

  /** Lets several actions pass their gates in one commit. If one is refused, none passes. */
  async approveMany(sessionId: string, input: inputs.ApproveManyInput, by: PersonInput = OPERATOR): Promise<void> {
    const { actions } = parseInput(inputs.approveManyInput, input)
    const approvals = [...new Map(actions.map(({ id, announcedSeq }) => [id, { actionId: id, announcedSeq }])).values()]
    await this.#engine.dispatch(sessionId, { type: 'approve_many', by: toPerson(by), approvals })
  }

  async reject(
    sessionId: string,
    actionId: string,
    input: inputs.RejectInput = {},
    by: PersonInput = OPERATOR,
  ): Promise<void> {
    await this.#engine.dispatch(sessionId, {
      type: 'reject',
      by: toPerson(by),
      actionId,
      ...parseInput(inputs.rejectInput, input),
    })
  }

  /** Refuses several actions in one commit, or none of them. */
  async rejectMany(sessionId: string, input: inputs.RejectManyInput, by: PersonInput = OPERATOR): Promise<void> {
    const { actionIds, reason } = parseInput(inputs.rejectManyInput, input)
    const [actionId, ...otherIds] = actionIds as [string, ...string[]]
    await this.#engine.dispatch(sessionId, { type: 'reject', by: toPerson(by), actionId, otherIds, reason })
  }

  /** Which gate a call would get, and why. Nothing runs, and nothing is logged. */
  async explainGate(input: inputs.GateInput, by: PersonInput = OPERATOR): Promise<GateExplanation> {
    const person = entitled(by, 'explain_gate')
    const { sessionId, ...call } = parseInput(inputs.gateInput, input)
    const state = sessionId === undefined ? undefined : await this.#engine.use(sessionId, ({ committed }) => committed)
    return explainGate(this.#engine.env, call, person, state)
  }

  async revoke(sessionId: string, allowanceId: string, by: PersonInput = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'revoke_allowance', by: toPerson(by), allowanceId })
  }

  async answer(
    sessionId: string,
    questionId: string,
    input: inputs.AnswerInput,
    by: PersonInput = OPERATOR,
  ): Promise<void> {
    const answer = parseInput(inputs.answerInput, input)
    checkTextSize(this.#engine.env.config.limits, answer.text ?? '')
    await this.#engine.dispatch(sessionId, { type: 'answer', by: toPerson(by), questionId, via: 'api', ...answer })
  }

  async stop(sessionId: string, input: inputs.StopInput = {}, by: PersonInput = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'stop', by: toPerson(by), ...parseInput(inputs.stopInput, input) })
  }

  /** Lets what is running finish, and starts nothing more until `resume`. Messages are kept meanwhile. */
  async pause(sessionId: string, by: PersonInput = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'pause', by: toPerson(by) })
  }

  /** Ends a pause of any kind. If steps or a budget had run out, it grants as much again. */
  async resume(sessionId: string, by: PersonInput = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'resume', by: toPerson(by) })
  }

  /** Runs the latest turn's failed, stopped or current step again. */
  async retry(sessionId: string, by: PersonInput = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'retry', by: toPerson(by) })
  }

  /** Has the agent take a turn at some time, though nobody has spoken. */
  async wake(sessionId: string, input: WakeInput, by: PersonInput = OPERATOR): Promise<WakeReceipt> {
    return setWake(this.#engine, sessionId, input, toPerson(by))
  }

  async cancelWake(sessionId: string, wakeId: string, by: PersonInput = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'cancel_wake', by: toPerson(by), wakeId })
  }

  /** Gives the floor to the operator who calls it. From its commit on, the agent says and starts nothing. */
  async takeOver(sessionId: string, input: inputs.TakeOverInput = {}, by: PersonInput = OPERATOR): Promise<void> {
    const { force } = parseInput(inputs.takeOverInput, input)
    await this.#engine.dispatch(sessionId, { type: 'take_over', by: toPerson(by), force })
  }

  /** Ends a take-over, or declines the agent's request for one. What was said meanwhile is history to the agent. */
  async giveBack(sessionId: string, by: PersonInput = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'give_back', by: toPerson(by) })
  }

  async conclude(sessionId: string, input: inputs.ConcludeInput, by: PersonInput = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, {
      type: 'conclude',
      by: toPerson(by),
      ...parseInput(inputs.concludeInput, input),
    })
  }

  async reopen(sessionId: string, by: PersonInput = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'reopen', by: toPerson(by) })
  }

  async end(sessionId: string, by: PersonInput = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, { type: 'end', by: toPerson(by) })
  }

  /** Ends the session, and gives an idle one with the same settings, belonging and reminders. A second call gives the same one. */
  async restart(sessionId: string, by: PersonInput = OPERATOR): Promise<SessionView> {
    return this.view(await restartSession(this.#engine, sessionId, toPerson(by)))
  }

  /** Opens a session with all that came before a turn. It repeats no effect, and the original stays as it is. */
  async fork(sessionId: string, input: forks.ForkInput, by: PersonInput = OPERATOR): Promise<SessionView> {
    return this.view(await forks.fork(this.#engine, sessionId, input, entitled(by, 'fork')))
  }

  /** What a turn changed in the working folder, with diffs. */
  async changedFiles(sessionId: string, input: forks.ChangesInput, by: PersonInput = OPERATOR): Promise<Changes> {
    return forks.changedFiles(this.#engine, sessionId, input, entitled(by, 'read_internal'))
  }

  /** What a fork's `restoreFiles` would change now, or without `beforeTurn` what `undoRestore` would. */
  async previewRestore(
    sessionId: string,
    input: forks.PreviewInput = {},
    by: PersonInput = OPERATOR,
  ): Promise<RestorePreview> {
    entitled(by, 'fork')
    return forks.previewRestore(this.#engine, sessionId, input)
  }

  /** Puts the files back as they were before this session's latest restore. That can be undone in turn. */
  async undoRestore(sessionId: string, input: forks.UndoRestoreInput = {}, by: PersonInput = OPERATOR): Promise<void> {
    await forks.undoRestore(this.#engine, sessionId, input, entitled(by, 'fork'))
  }

  async create(input: inputs.SessionInput = {}, by: PersonInput = OPERATOR): Promise<SessionView> {
    const person = toPerson(by)
    return this.view(await openSession(this.#engine, input, person), {}, person)
  }

  async update(sessionId: string, input: inputs.UpdateInput, by: PersonInput = OPERATOR): Promise<void> {
    await this.#engine.dispatch(sessionId, {
      type: 'update',
      by: toPerson(by),
      changes: parseInput(inputs.updateInput, input),
    })
  }

  /** Erases all of a session, everywhere. */
  async delete(sessionId: string, by: PersonInput = OPERATOR): Promise<void> {
    entitled(by, 'delete')
    await this.#engine.erase(sessionId)
  }

  /** The last 200 turns and all that is open, or a page of `turns` before the turn numbered `before`. */
  async view(sessionId: string, page: inputs.PageInput = {}, by: PersonInput = OPERATOR): Promise<SessionView> {
    const range = parseInput(inputs.pageInput, page)
    const reader = entitled(by, 'read')
    return this.#engine.use(sessionId, ({ env, committed }) => readView(env.logs, committed, range, reader))
  }

  /** The content of one of a message's attachments, as a view or an event lists it. Only one with `bytes` has any. */
  async readAttachment(
    sessionId: string,
    messageId: string,
    attachment: { url: string },
    by: PersonInput = OPERATOR,
  ): Promise<Uint8Array> {
    const hash = requireHash(attachment)
    return this.#engine.use(sessionId, async ({ env: { store }, committed }) => {
      await requireAttachment(store, committed, { messageId, hash }, entitled(by, 'read'))
      return requireContent(store, sessionId, hash)
    })
  }

  /** Sessions, the last updated first. A participant gets those that they own. */
  async list(query: inputs.ListInput = {}, by: PersonInput = OPERATOR): Promise<SessionList> {
    return listSessions(this.#engine.env, query, toPerson(by))
  }

  /** What somebody who takes over needs to know. */
  async handoff(sessionId: string, by: PersonInput = OPERATOR): Promise<Handoff> {
    const reader = entitled(by, 'handoff')
    const outline = await this.#engine.use(sessionId, ({ env, committed }) => readOutline(env.logs, committed, reader))
    return handoffOf(outline.view)
  }

  /** The events that are in the log now. */
  async log(sessionId: string, range: inputs.RangeInput = {}, by: PersonInput = OPERATOR): Promise<SessionEvent[]> {
    const { after, limit } = parseInput(inputs.rangeInput, range)
    const reader = entitled(by, 'read')
    return this.#engine.use(sessionId, async ({ env, committed }) => {
      const projection = new Projection(reader, committed)
      const events: SessionEvent[] = []
      for await (const piece of env.logs.forwards(sessionId, after, Math.min(committed.seq, after + limit)))
        for (const event of piece) events.push(projection.event(event))
      return events
    })
  }

  /** Past events and then live ones. With `deltas`, streamed text also comes at once, ahead of its event. */
  events(sessionId: string, options?: FollowOptions & { deltas?: false }, by?: PersonInput): AsyncIterable<SessionEvent>
  events(
    sessionId: string,
    options: FollowOptions & { deltas: boolean },
    by?: PersonInput,
  ): AsyncIterable<SessionEvent | Delta>
  events(
    sessionId: string,
    options: FollowOptions & { deltas?: boolean } = {},
    by: PersonInput = OPERATOR,
  ): AsyncIterable<SessionEvent | Delta> {
    const { after } = parseInput(inputs.rangeInput, { after: options.after })
    const { signal, deltas: withDeltas = false } = options
    return oneByOne(
      follow(this.#engine, sessionId, { after, signal, withDeltas, reader: entitled(by, 'read') }),
      signal,
    )
  }

  /** Gives an operator a token of their own. Only the first operator can. */
  async createOperator(input: issuing.TokenInput, by: PersonInput = OPERATOR): Promise<IssuedToken> {
    return issuing.issueOperatorToken(this.#engine.env, input, entitled(by, 'manage_people'))
  }

  /** The operators who have a token now. */
  async operators(by: PersonInput = OPERATOR): Promise<Person[]> {
    entitled(by, 'manage_tokens')
    return issuing.currentOperators(this.#engine.env)
  }

  /** A participant's token for this one session. */
  async createToken(sessionId: string, input: issuing.TokenInput, by: PersonInput = OPERATOR): Promise<IssuedToken> {
    return issuing.issueParticipantToken(this.#engine, sessionId, input, entitled(by, 'manage_tokens'))
  }

  /** A token with which a script can ask questions, and do nothing else. */
  async createAsker(input: issuing.AskerInput, by: PersonInput = OPERATOR): Promise<IssuedToken> {
    return issuing.issueAskerToken(this.#engine.env, input, entitled(by, 'manage_tokens'))
  }

  /** The tokens that still work, the newest first. */
  async tokens(query: issuing.TokenQuery = {}, by: PersonInput = OPERATOR): Promise<TokenInfo[]> {
    entitled(by, 'manage_tokens')
    const { sessionId } = parseInput(issuing.tokenQuery, query)
    return (await this.#engine.env.tokens.list()).filter((token) => !sessionId || token.sessionId === sessionId)
  }

  /** Ends one token on every server, with its open streams. */
  async revokeToken(tokenId: string, by: PersonInput = OPERATOR): Promise<void> {
    entitled(by, 'manage_tokens')
    await this.#engine.env.tokens.revoke(parseInput(inputs.identifier, tokenId, "The token's id"))
  }

  /** Says whose a chat account is. Only the first operator can. */
  async link(account: Account, person: PersonInput, by: PersonInput = OPERATOR): Promise<Link> {
    entitled(by, 'manage_people')
    return link(this.#engine.env.store, account, person)
  }

  async unlink(account: Account, by: PersonInput = OPERATOR): Promise<void> {
    entitled(by, 'manage_tokens')
    await unlink(this.#engine.env.store, account)
  }

  async links(by: PersonInput = OPERATOR): Promise<Link[]> {
    entitled(by, 'manage_tokens')
    return listLinks(this.#engine.env.store)
  }

  /** What is remembered of the person who asks, across their sessions. Nobody can read another's. */
  async memories(by: PersonInput = OPERATOR): Promise<memory.Remembered[]> {
    return memory.listMemories(this.#engine.env, entitled(by, 'use_memory'))
  }

  async correctMemory(memoryId: string, input: memory.FactInput, by: PersonInput = OPERATOR): Promise<void> {
    await memory.correctMemory(this.#engine.env, entitled(by, 'use_memory'), memoryId, input)
  }

  async eraseMemory(memoryId: string, by: PersonInput = OPERATOR): Promise<void> {
    await memory.eraseMemory(this.#engine.env, entitled(by, 'use_memory'), memoryId)
  }

  /** Tells of each change to the session list, until the returned function is called. */
  watch(watcher: (change: ListChange) => void): () => void {
    return this.#engine.env.broadcaster.watch(watcher)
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
  async #amend(sessionId: string, command: Command<'edit' | 'editing' | 'withdraw' | 'release'>): Promise<void> {
    try {
      await this.#engine.dispatch(sessionId, command)
    } catch (error) {
      const mayBeUnknown = hasCode(error, 'wrong_state')
      if (mayBeUnknown && (await this.#engine.env.store.findMessage(sessionId, command.messageId)) === undefined) {
        refuse('not_found', 'There is no such message in this session.')
      }
      throw error
    }
  }
}
