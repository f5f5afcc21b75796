import { MOST_UNSENT_IDS } from '../core/events/session.ts'
import type { Person, PersonInput } from '../core/vocabulary.ts'
import type { SessionEvent } from '../extended-core.ts'
import type { GateExplanation } from '../runtime/agent/explaining.ts'
import type { ChangesInput, ForkInput, PreviewInput, UndoRestoreInput } from '../runtime/forks/fork.ts'
import type { Changes, RestorePreview } from '../runtime/forks/working-folder.ts'
import type * as inputs from '../runtime/inputs.ts'
import type { Receipt } from '../runtime/messages/checking.ts'
import type { Account, Link } from '../runtime/people/accounts.ts'
import type { AskerInput, TokenInput, TokenQuery } from '../runtime/people/issuing.ts'
import type { FactInput, Remembered } from '../runtime/people/memory.ts'
import type { IssuedToken, TokenInfo } from '../runtime/people/tokens.ts'
import type { ListChange } from '../runtime/reading/broadcaster.ts'
import type { SessionList } from '../runtime/reading/listing.ts'
import type { WakeInput } from '../runtime/wakes/wake-times.ts'
import type { WakeReceipt } from '../runtime/wakes/wakes.ts'
import { attachmentPath, requireHash } from '../view/attachment-urls.ts'
import type { Handoff } from '../view/handoff.ts'
import type { Delta, SessionView } from '../view/types.ts'
import { WINDOW_TURNS, withEarlier } from '../view/window.ts'
import { Http, sessionPath, withQuery } from './http.ts'
import { LiveSession } from './live-session.ts'
import { OutgoingMessages } from './outgoing.ts'
import { keepStreaming } from './stream.ts'
import type { ClientOptions, FollowOptions, Method, ServerInfo, StreamOptions } from './types.ts'

const RESEND_FOR_MS = 60_000

const accountPath = ({ channel, account }: Account): string =>
  `/accounts/${encodeURIComponent(channel)}/${encodeURIComponent(account)}`

/**
 * The runtime's commands, over HTTP. Each resolves after its commit. It rejects with a `TurnwiseError` if it was
 * refused, and with a `ConnectionError` if no answer came. Only `send` is ever repeated unasked.
 */
export class Client {
  readonly #http: Http
  readonly #outgoing: OutgoingMessages

  /** @internal Use `createClient`. */
  constructor(options: ClientOptions) {
    this.#http = new Http(options)
    this.#outgoing = new OutgoingMessages(this.#http, options.resendForMs ?? RESEND_FOR_MS)
  }

  /** Any route, by its path under `/v1`. */
  request<Result = unknown>(method: Method, path: string, body?: unknown, signal?: AbortSignal): Promise<Result> {
    return this.#http.json(method, path, body, signal)
  }

  /** The server's time in milliseconds, which countdowns need where the local clock is wrong. */
  now(): number {
    return this.#http.now()
  }

  info(): Promise<ServerInfo> {
    return this.request('GET', '/info')
  }

  list({ metadata = {}, assignee, ...query }: inputs.ListInput = {}, signal?: AbortSignal): Promise<SessionList> {
    const byMetadata = Object.fromEntries(Object.entries(metadata).map(([key, value]) => [`metadata.${key}`, value]))
    const byAssignee = assignee === null ? { unassigned: true } : { assignee }
    return this.request('GET', withQuery('/sessions', { ...query, ...byAssignee, ...byMetadata }), undefined, signal)
  }

  /** Changes to the session list. Those made while it reconnects are missed, so list again when it is `live`. */
  watch(options: StreamOptions = {}): AsyncIterable<ListChange> {
    return keepStreaming(this.#http, () => '/sessions', options)
  }

  create(input: inputs.SessionInput = {}): Promise<SessionView> {
    return this.request('POST', '/sessions', input)
  }

  /** The server cuts a page that is too large, so this reads on until it has the turns that were asked for. */
  async view(sessionId: string, page: inputs.PageInput = {}): Promise<SessionView> {
    const read = (range: inputs.PageInput): Promise<SessionView> =>
      this.request('GET', withQuery(sessionPath(sessionId), range))
    const { turns = WINDOW_TURNS } = page
    let view = await read(page)
    while (view.earlier !== null && view.turns.length < turns)
      view = withEarlier(view, await read({ turns: turns - view.turns.length, before: view.earlier }))
    return view
  }

  /** The content of one of a message's attachments, as a view or an event lists it. Only one with `bytes` has any. */
  async readAttachment(
    sessionId: string,
    messageId: string,
    attachment: { url: string },
    signal?: AbortSignal,
  ): Promise<Uint8Array<ArrayBuffer>> {
    // The path is made here, so that no sender's `url` can lead the token elsewhere.
    return this.#http.bytes(attachmentPath(sessionId, messageId, requireHash(attachment)), signal)
  }

  /** The session's live view. It connects when somebody subscribes. */
  follow(sessionId: string, options: FollowOptions = {}): LiveSession {
    return new LiveSession(this, this.#http, this.#outgoing, sessionId, options)
  }

  async log(sessionId: string, range: inputs.RangeInput = {}): Promise<SessionEvent[]> {
    const path = withQuery(sessionPath(sessionId, 'events'), range)
    return (await this.request<{ events: SessionEvent[] }>('GET', path)).events
  }

  /** Past events and then live ones, each once and in order, across lost connections. */
  async *events(
    sessionId: string,
    { after = 0, deltas, ...options }: StreamOptions & { after?: number; deltas?: boolean } = {},
  ): AsyncIterable<SessionEvent | Delta> {
    let seq = after
    const path = (): string => withQuery(sessionPath(sessionId, 'events'), { after: seq, deltas })
    for await (const update of keepStreaming<SessionEvent | Delta>(this.#http, path, options)) {
      if ('seq' in update) seq = update.seq
      yield update
    }
  }

  update(sessionId: string, input: inputs.UpdateInput): Promise<SessionView> {
    return this.request('PATCH', sessionPath(sessionId), input)
  }

  async delete(sessionId: string): Promise<void> {
    await this.request('DELETE', sessionPath(sessionId))
  }

  /** Gives the message an id if it has none, and sends it until it is answered. A session's messages keep their order. */
  send(sessionId: string, message: inputs.MessageInput, signal?: AbortSignal): Promise<Receipt> {
    return this.#outgoing.send(sessionId, message, signal)
  }

  async edit(sessionId: string, messageId: string, input: inputs.EditInput): Promise<void> {
    await this.request('PATCH', sessionPath(sessionId, 'messages', messageId), input)
  }

  /** Keeps a message from being delivered while somebody edits it. The hold lapses unless it is renewed. */
  editing(sessionId: string, messageId: string, input: inputs.EditingInput): Promise<void> {
    return this.#command([sessionId, 'messages', messageId, 'editing'], input)
  }

  /** Puts queued messages in this order. It is refused if one of them has been delivered meanwhile. */
  async reorder(sessionId: string, input: inputs.QueueInput): Promise<void> {
    await this.request('PUT', sessionPath(sessionId, 'queue'), input)
  }

  async withdraw(sessionId: string, messageId: string): Promise<void> {
    await this.request('DELETE', sessionPath(sessionId, 'messages', messageId))
  }

  release(sessionId: string, messageId: string, input: inputs.ReleaseInput = {}): Promise<void> {
    return this.#command([sessionId, 'messages', messageId, 'release'], input)
  }

  typing(sessionId: string, input: inputs.TypingInput): Promise<void> {
    return this.#command([sessionId, 'typing'], input)
  }

  approve(sessionId: string, actionId: string, input: inputs.ApproveInput = {}): Promise<void> {
    return this.#command([sessionId, 'actions', actionId, 'approve'], input)
  }

  reject(sessionId: string, actionId: string, input: inputs.RejectInput = {}): Promise<void> {
    return this.#command([sessionId, 'actions', actionId, 'reject'], input)
  }

  approveMany(sessionId: string, input: inputs.ApproveManyInput): Promise<void> {
    return this.#command([sessionId, 'actions', 'approve'], input)
  }

  rejectMany(sessionId: string, input: inputs.RejectManyInput): Promise<void> {
    return this.#command([sessionId, 'actions', 'reject'], input)
  }

  /** Which gate a call would get, and why. Nothing runs. */
  explainGate(input: inputs.GateInput): Promise<GateExplanation> {
    return this.request('POST', '/gate', input)
  }

  async revoke(sessionId: string, allowanceId: string): Promise<void> {
    await this.request('DELETE', sessionPath(sessionId, 'allowances', allowanceId))
  }

  answer(sessionId: string, questionId: string, input: inputs.AnswerInput): Promise<void> {
    return this.#command([sessionId, 'questions', questionId, 'answer'], input)
  }

  /** It also holds the messages that this client still has on their way, once they arrive. */
  stop(sessionId: string, input: inputs.StopInput = {}): Promise<void> {
    const unsentIds = [...(input.unsentIds ?? []), ...this.#outgoing.unsentIds(sessionId)].slice(0, MOST_UNSENT_IDS)
    return this.#command([sessionId, 'stop'], unsentIds.length > 0 ? { ...input, unsentIds } : input)
  }

  /** Lets what is running finish, and starts nothing more until `resume`. */
  pause(sessionId: string): Promise<void> {
    return this.#command([sessionId, 'pause'])
  }

  /** Ends a pause of any kind. If steps or a budget had run out, it grants as much again. */
  resume(sessionId: string): Promise<void> {
    return this.#command([sessionId, 'resume'])
  }

  retry(sessionId: string): Promise<void> {
    return this.#command([sessionId, 'retry'])
  }

  /** Has the agent take a turn at some time, though nobody has spoken. */
  wake(sessionId: string, input: WakeInput): Promise<WakeReceipt> {
    return this.request('POST', sessionPath(sessionId, 'wakes'), input)
  }

  async cancelWake(sessionId: string, wakeId: string): Promise<void> {
    await this.request('DELETE', sessionPath(sessionId, 'wakes', wakeId))
  }

  takeOver(sessionId: string, input: inputs.TakeOverInput = {}): Promise<void> {
    return this.#command([sessionId, 'take-over'], input)
  }

  giveBack(sessionId: string): Promise<void> {
    return this.#command([sessionId, 'give-back'])
  }

  conclude(sessionId: string, input: inputs.ConcludeInput): Promise<void> {
    return this.#command([sessionId, 'conclude'], input)
  }

  reopen(sessionId: string): Promise<void> {
    return this.#command([sessionId, 'reopen'])
  }

  end(sessionId: string): Promise<void> {
    return this.#command([sessionId, 'end'])
  }

  /** Gives the view of the session that takes this one's place. */
  restart(sessionId: string): Promise<SessionView> {
    return this.request('POST', sessionPath(sessionId, 'restart'), {})
  }

  /** Gives the view of a new session with all that came before that turn. */
  fork(sessionId: string, input: ForkInput): Promise<SessionView> {
    return this.request('POST', sessionPath(sessionId, 'fork'), input)
  }

  changedFiles(sessionId: string, input: ChangesInput): Promise<Changes> {
    return this.request('GET', withQuery(sessionPath(sessionId, 'files', 'changes'), input))
  }

  previewRestore(sessionId: string, input: PreviewInput = {}): Promise<RestorePreview> {
    return this.request('GET', withQuery(sessionPath(sessionId, 'files', 'restore'), input))
  }

  undoRestore(sessionId: string, input: UndoRestoreInput = {}): Promise<void> {
    return this.#command([sessionId, 'files', 'undo-restore'], input)
  }

  handoff(sessionId: string): Promise<Handoff>
  handoff(sessionId: string, format: 'markdown'): Promise<string>
  handoff(sessionId: string, format?: 'markdown'): Promise<Handoff | string> {
    const path = withQuery(sessionPath(sessionId, 'handoff'), { format })
    return format ? this.#http.text('GET', path) : this.request('GET', path)
  }

  /** With `for`, the name of one of its participants, the export has only what they may read. */
  export(sessionId: string, format: 'markdown' | 'jsonl', options: { for?: string } = {}): Promise<string> {
    return this.#http.text('GET', withQuery(sessionPath(sessionId, 'export'), { format, ...options }))
  }

  /** A participant's token for this one session. */
  createToken(sessionId: string, input: TokenInput): Promise<IssuedToken> {
    return this.request('POST', sessionPath(sessionId, 'tokens'), input)
  }

  createOperator(input: TokenInput): Promise<IssuedToken> {
    return this.request('POST', '/operators', input)
  }

  createAsker(input: AskerInput): Promise<IssuedToken> {
    return this.request('POST', '/askers', input)
  }

  async operators(): Promise<Person[]> {
    return (await this.request<{ operators: Person[] }>('GET', '/operators')).operators
  }

  async tokens(query: TokenQuery = {}): Promise<TokenInfo[]> {
    return (await this.request<{ tokens: TokenInfo[] }>('GET', withQuery('/tokens', query))).tokens
  }

  async revokeToken(tokenId: string): Promise<void> {
    await this.request('DELETE', `/tokens/${encodeURIComponent(tokenId)}`)
  }

  link(account: Account, person: PersonInput): Promise<Link> {
    return this.request('PUT', accountPath(account), person)
  }

  async unlink(account: Account): Promise<void> {
    await this.request('DELETE', accountPath(account))
  }

  async links(): Promise<Link[]> {
    return (await this.request<{ links: Link[] }>('GET', '/accounts')).links
  }

  /** What is remembered of the caller, across their sessions. */
  async memories(): Promise<Remembered[]> {
    return (await this.request<{ memories: Remembered[] }>('GET', '/memory')).memories
  }

  async correctMemory(memoryId: string, input: FactInput): Promise<void> {
    await this.request('PATCH', `/memory/${encodeURIComponent(memoryId)}`, input)
  }

  async eraseMemory(memoryId: string): Promise<void> {
    await this.request('DELETE', `/memory/${encodeURIComponent(memoryId)}`)
  }

  async #command(parts: string[], body: object = {}): Promise<void> {
    await this.request('POST', sessionPath(...parts), body)
  }
}

export function createClient(options: ClientOptions): Client {
  return new Client(options)
}
