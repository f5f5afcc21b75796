import { createHash } from 'node:crypto'
import type { Config } from '../../config/index.ts'
import { refuse } from '../../core/errors.ts'
import { excessOf, isLight, type Load, loadOf, openMessages } from '../../core/messages/load.ts'
import { owns, personNamed } from '../../core/people/people.ts'
import { may } from '../../core/people/rights.ts'
import type { SessionState } from '../../core/state/index.ts'
import { dayOf } from '../../core/state/spending.ts'
import { DAY_MS, toIso, toMs } from '../../core/time.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { Command, SessionEvent } from '../../extended-core.ts'
import type { RecordChange, Store } from '../../stores/store.ts'
import type { Clock } from '../clock.ts'
import { sizeOf, writtenIn } from './sizes.ts'

// As with budgets, a participant's limits span the sessions that they own. Elsewhere they are that one session's.

/** How many sessions' worth of waiting messages a participant can have in all. */
const FULL_SESSIONS = 2
/** A session with less than this keeps no record, so that ordinary messages cost none. */
const RECORDED_FROM = 16 * 1024
const NOTHING: Load = { chars: 0, bytes: 0 }

const plus = (a: Load, b: Load): Load => ({ chars: a.chars + b.chars, bytes: a.bytes + b.bytes })

function ownersLoad(state: SessionState): Load {
  const whole = openMessages(state)
  const isHeavy = ({ chars, bytes }: Load): boolean => chars + bytes >= RECORDED_FROM
  if (!isHeavy(loadOf(whole))) return NOTHING
  const load = loadOf(whole.filter(({ author }) => owns(personNamed(state, author), state.owner)))
  return isHeavy(load) ? load : NOTHING
}

/** Each session keeps a record of what its owner has waiting in it, in the commit that changes that. */
export function loadRecords(before: SessionState, after: SessionState): RecordChange[] {
  if (!before.owner && !after.owner) return []
  const [was, is] = [ownersLoad(before), ownersLoad(after)]
  const isSameOwner = before.owner?.id === after.owner?.id
  if (isSameOwner && was.chars === is.chars && was.bytes === is.bytes) return []
  const record = ({ id, owner }: SessionState, load: Load): RecordChange[] =>
    owner
      ? [{ space: spaceOf(owner, 'load'), key: id, sessionId: id, value: load === NOTHING ? null : { ...load } }]
      : []
  return [...(was === NOTHING ? [] : record(before, NOTHING)), ...(is === NOTHING ? [] : record(after, is))]
}

/** What a participant can have and send, across their sessions. Operators have no such limits. */
export class Quotas {
  readonly #store: Store
  readonly #clock: Clock
  readonly #limits: Config['limits']
  readonly #sentToday = new Map<string, Load>()
  readonly #opening = new Map<string, number>()
  #day = ''

  constructor(store: Store, clock: Clock, limits: Config['limits']) {
    this.#store = store
    this.#clock = clock
    this.#limits = limits
  }

  /** Refuses somebody who has too many sessions in use. The new one counts until the returned function is called. */
  reserveSession(by: Person): Promise<() => void> | undefined {
    return may(by, 'unmetered') ? undefined : this.#reserve(by.id)
  }

  /** Refuses what has no room. Where there is nothing to look up, there is nothing to wait for. */
  requireRoom(state: SessionState, by: Person, added: Load): Promise<void> | undefined {
    if (may(by, 'unmetered') || isLight(added)) return undefined
    const { participantDayChars: chars, participantDayBytes: bytes } = this.#limits
    const excess = excessOf(this.#sent(state, by), added, { chars, bytes })
    if (excess) refuse('too_many_messages', `A participant can send ${excess} a day at most. Try again tomorrow.`)
    return state.seq === 0 || owns(by, state.owner) ? this.#requireRoomAcross(state, by, added) : undefined
  }

  /** The same for a command that writes a text to the log. */
  requireRoomFor(state: SessionState, command: Command): Promise<void> | undefined {
    if (command.type === 'edit' || command.type === 'answer')
      return this.requireRoom(state, command.by, { chars: command.text?.length ?? 0, bytes: 0 })
    if (command.type !== 'release' || may(command.by, 'unmetered')) return undefined
    // Released messages are logged again, and they wait already.
    const released = state.held
      .map(({ message }) => message)
      .filter(({ id }) => command.all || id === command.messageId)
    const { chars } = loadOf(released)
    if (!isLight({ chars, bytes: 0 }) && this.#sent(state, command.by).chars + chars > this.#limits.participantDayChars)
      refuse('too_many_messages', 'That is more than a participant can send in a day. Try again tomorrow.')
    return undefined
  }

  /** Counts what somebody's command has added to the log. */
  count(state: SessionState, by: Person, events: readonly SessionEvent[]): void {
    if (may(by, 'unmetered')) return
    let sent = this.#sent(state, by)
    for (const event of events) {
      if (!writtenIn(event) && event.type !== 'question_answered') continue
      const attachments = event.type === 'message_received' ? (event.attachments ?? []) : []
      sent = plus(sent, { chars: sizeOf(event), bytes: loadOf([{ text: '', attachments }]).bytes })
    }
    if (sent !== NOTHING) this.#sentToday.set(keyOf(state, by), sent)
  }

  async #reserve(personId: string): Promise<() => void> {
    const most = this.#limits.participantSessions
    const underWay = this.#opening.get(personId) ?? 0
    this.#opening.set(personId, underWay + 1)
    const release = (): void => {
      const left = (this.#opening.get(personId) ?? 1) - 1
      if (left > 0) this.#opening.set(personId, left)
      else this.#opening.delete(personId)
    }
    try {
      const sinceMs = this.#clock.now() - DAY_MS
      const latest = await this.#store.list({ owner: personId, limit: most })
      const inUse = latest.filter(({ owner, updatedAt }) => owner?.id === personId && toMs(updatedAt) > sinceMs)
      if (inUse.length + underWay < most) return release
      return refuse('too_many_messages', `A participant can use ${most} sessions a day at most. Go on in one of those.`)
    } catch (error) {
      release()
      throw error
    }
  }

  #sent(state: SessionState, by: Person): Load {
    const day = dayOf(toIso(this.#clock.now()))
    if (day !== this.#day) this.#sentToday.clear()
    this.#day = day
    return this.#sentToday.get(keyOf(state, by)) ?? NOTHING
  }

  async #requireRoomAcross(state: SessionState, by: Person, added: Load): Promise<void> {
    const elsewhere = (await this.#store.records(spaceOf(by, 'load'))).filter(({ key }) => key !== state.id)
    if (elsewhere.length === 0) return
    const waiting = elsewhere.map(({ value }) => value as unknown as Load).reduce(plus, ownersLoad(state))
    const { undeliveredChars, undeliveredBytes } = this.#limits
    const most = { chars: FULL_SESSIONS * undeliveredChars, bytes: FULL_SESSIONS * undeliveredBytes }
    const excess = excessOf(waiting, added, most)
    if (excess)
      refuse(
        'too_many_messages',
        `A participant can have ${excess} at most waiting for the agent, in all their sessions. Wait, or withdraw some.`,
      )
  }
}

const keyOf = (state: SessionState, by: Person): string =>
  `${state.seq === 0 || owns(by, state.owner) ? '' : state.salt}\n${by.id}`

/** Where a participant's sessions each keep a record of their share. */
export const spaceOf = ({ id }: Pick<Person, 'id'>, of = 'spent'): string =>
  `${of}/${createHash('sha256').update(id).digest('hex').slice(0, 32)}`
