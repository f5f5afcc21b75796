import type { Reading, Utterance } from '../language/read.ts'
import { FOLLOW_UP_MS } from './timing.ts'
import type { Moment } from './topic.ts'

const DISTRESS = 0.8
/** Each utterance makes up this much of the running share. */
const WEIGHT_OF_THE_LATEST = 0.02
const USUAL_SHARE = 0.25

/** What kind of exchange is going on, whatever its topics. */
export class Mood {
  #upsetTurn: number | undefined
  #concernMs = Number.NEGATIVE_INFINITY
  #healthTurn: number | undefined
  #healthShare = 0
  #wantedWording: Moment | undefined

  hear({ by, turn, atMs }: Utterance, reading: Reading): void {
    const { remarks, isAboutHealth, wantsWording, showsConcern } = reading
    if (by === 'person' && remarks.some(({ emotion }) => emotion >= DISTRESS)) this.#upsetTurn = turn
    if (showsConcern) this.#concernMs = atMs
    if (wantsWording) this.#wantedWording = { turn, atMs }
    // With a health coach, talk of health is no special moment.
    if (isAboutHealth && this.#healthShare < USUAL_SHARE) this.#healthTurn = turn
    this.#healthShare += (Number(isAboutHealth) - this.#healthShare) * WEIGHT_OF_THE_LATEST
  }

  isUpset({ turn, atMs }: Moment): boolean {
    return this.#upsetTurn === turn || atMs - this.#concernMs < FOLLOW_UP_MS
  }

  turnsToHealth({ turn }: Moment): boolean {
    return this.#healthTurn === turn
  }

  /** In a text that the agent words for the person, and in its second version, "I" is the person. */
  isGhostwritten({ by, turn, atMs }: Utterance): boolean {
    const wanted = this.#wantedWording
    return by === 'agent' && wanted !== undefined && turn - wanted.turn <= 1 && atMs - wanted.atMs < FOLLOW_UP_MS
  }
}
