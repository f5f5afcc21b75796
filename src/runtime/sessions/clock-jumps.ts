import type { Clock } from '../clock.ts'

export const SMALLEST_JUMP_MS = 250

/** Notices that the clock was set, by comparing what it reads with the time that has passed. */
export class ClockJumps {
  readonly #clock: Clock
  /** What the clock read at the last look, less the time that had passed. */
  #settingMs: number

  constructor(clock: Clock) {
    this.#clock = clock
    this.#settingMs = clock.now() - clock.elapsed()
  }

  /** How far the clock has jumped since the last look; 0 if too little to matter. */
  look(nowMs: number): number {
    const settingMs = nowMs - this.#clock.elapsed()
    const byMs = Math.round(settingMs - this.#settingMs)
    if (Math.abs(byMs) < SMALLEST_JUMP_MS) return 0
    this.#settingMs = settingMs
    return byMs
  }

  /** The next look finds this jump again. */
  forget(byMs: number): void {
    this.#settingMs -= byMs
  }
}
