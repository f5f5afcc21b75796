import type { Reading, Utterance } from '../language/read.ts'
import { FOLLOW_UP_MS } from './timing.ts'
import type { Moment } from './topic.ts'

const DISTRESS = 0.8
/** Each utterance makes up this much of the running share. */
const WEIGHT_OF_THE_LATEST = 0.02
const USUAL_SHARE = 0.25
const QUIET_TURNS = 2

const followsOn = (earlier: Moment | undefined, now: Moment, turns: number): boolean =>
  earlier !== undefined && now.turn - earlier.turn <= turns && now.atMs - earlier.atMs < FOLLOW_UP_MS

/** What kind of exchange is going on, whatever its topics. */
export class Mood {
  #upsetTurn: number | undefined
  #consoled: Moment | undefined
  #healthTurn: number | undefined
  #healthShare = 0
  #wantedWording: Moment | undefined

  hear({ by, turn, atMs }: Utterance, reading: Reading): void {
    const { remarks, isAboutHealth, wantsWording, showsConcern } = reading
    if (by === 'person' && remarks.some(({ emotion }) => emotion >= DISTRESS)) this.#upsetTurn = turn
    if (showsConcern) this.#consoled = { turn, atMs }
    if (wantsWording) this.#wantedWording = { turn, atMs }
    // With a health coach, talk of health is no special moment.
    if (isAboutHealth && this.#healthShare < USUAL_SHARE) this.#healthTurn = turn
    this.#healthShare += (Number(isAboutHealth) - this.#healthShare) * WEIGHT_OF_THE_LATEST
  }

  isUpset(now: Moment): boolean {
    return this.#upsetTurn === now.turn || followsOn(this.#consoled, now, QUIET_TURNS)
  }

  turnsToHealth({ turn }: Moment): boolean {
    return this.#healthTurn === turn
  }

  /** In a text that the agent words for the person, and in its second version, "I" is the person. */
  isGhostwritten(utterance: Utterance): boolean {
    return utterance.by === 'agent' && followsOn(this.#wantedWording, utterance, 1)
  }
}
