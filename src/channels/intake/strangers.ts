import type { Person } from '../../core/vocabulary.ts'
import type { ChannelsEnv } from '../env.ts'
import { clipped } from '../toolkit/split.ts'

/** Anybody can write to a bot, so only this many are named within an hour. */
const MOST_NAMED = 5
const NAME_BYTES = 200
const SHOWN_MS = 60 * 60_000

const quoted = (text: string): string => JSON.stringify(clipped(text, NAME_BYTES))

/** Tells operators who has been turned away, and how to let them in. Nothing of it is stored. */
export class Strangers {
  readonly #env: ChannelsEnv
  readonly #channel: string
  readonly #names = new Map<string, string>()
  #areMore = false
  #cancelClearing: (() => void) | undefined

  constructor(env: ChannelsEnv, channel: string) {
    this.#env = env
    this.#channel = channel
  }

  turnedAway({ id, name }: Person): void {
    if (this.#names.has(id) || this.#areMore) return
    if (this.#names.size < MOST_NAMED) this.#names.set(id, name)
    else this.#areMore = true
    this.#cancelClearing ??= this.#env.host.clock.after(SHOWN_MS, () => this.#clear(), { background: true })
    this.#show()
  }

  letIn(id: string): void {
    if (this.#names.delete(id)) this.#show()
  }

  #clear(): void {
    this.#names.clear()
    this.#areMore = false
    this.#cancelClearing = undefined
    this.#show()
  }

  #show(): void {
    const named = [...this.#names].map(([id, name]) => `${quoted(name)} with the id ${quoted(id)}`)
    const message =
      `The channel "${this.#channel}" has not answered ${named.join(', ')}${this.#areMore ? ' and others' : ''}, ` +
      `whom the config doesn't let in. To let somebody in, list their id in the channel's config, or make them an ` +
      `operator with: turnwise accounts link ${this.#channel} ID NAME`
    this.#env.setProblem(this.#channel, 'strangers', named.length > 0 ? message : null, 'warn')
  }
}
