import { formatDuration } from '../../../src/config/duration.ts'
import { createRuntime, type Runtime, type SessionView, type Store } from '../../../src/index.ts'
import { hostOf } from '../../../src/runtime/plugins/host.ts'
import { memoryStore, virtualClock } from '../../../src/testing/index.ts'
import { emptyView, reduceView } from '../../../src/view/reduce.ts'
import { simulatedProcess } from '../../support/process.ts'
import { castOf } from './cast.ts'
import { describeChanges } from './changes.ts'
import type { Setup } from './setup.ts'

export const SESSION = 'chat'

/** Makes the first approval code 4821. */
const NO_RANDOMNESS = () => 3821

/** One conversation's runtime, and the lines that tell what happens in it. */
export class Stage {
  readonly setup: Setup
  readonly clock = virtualClock()
  readonly lines: string[] = []
  view: SessionView = emptyView(SESSION)
  runtime!: Runtime
  kill = () => {}
  isStoreFailing = false
  sentCount = 0

  readonly store = memoryStore()
  readonly #startMs = this.clock.elapsed()
  #shownMs: number | undefined

  constructor(setup: Setup) {
    this.setup = setup
  }

  async open() {
    await this.start()
    const { channel } = this.setup
    if (!channel) return
    const host = hostOf(this.runtime)
    await host.dispatch(SESSION, {
      type: 'create',
      ...host.newSession({ channel: { name: 'chat', thread: '1', ...channel } }),
    })
  }

  async start() {
    const { store, clock, state, kill } = simulatedProcess(this.clock, {
      ...this.store,
      append: this.#append,
      erase: this.#erase,
    })
    const cast = castOf(this.setup, this.clock, (line) => state() === 'running' && this.print(line))
    this.kill = kill
    this.runtime = await createRuntime({ ...cast, store, clock, config: this.setup.config, random: NO_RANDOMNESS })
  }

  echo(line: string) {
    this.lines.push(line)
    this.#shownMs = undefined
  }

  print(line: string) {
    const elapsedMs = this.clock.elapsed() - this.#startMs
    const time = elapsedMs === this.#shownMs ? '' : formatTime(elapsedMs)
    this.#shownMs = elapsedMs
    for (const [index, part] of line.split('\n').entries())
      this.lines.push(index === 0 ? `${time.padStart(9)}  ${part}` : `${' '.repeat(13)}${part}`)
  }

  readonly #erase: Store['erase'] = (sessionId) =>
    this.isStoreFailing ? Promise.reject(new Error('the disk is full')) : this.store.erase(sessionId)

  readonly #append: Store['append'] = async (appends) => {
    if (this.isStoreFailing) throw new Error('the disk is full')
    const outcomes = await this.store.append(appends)
    const before = this.view
    this.view = reduceView(before, appends.find(({ sessionId }) => sessionId === SESSION)?.events ?? [])
    for (const line of describeChanges(before, this.view, this.setup.omit)) this.print(line)
    return outcomes
  }
}

function formatTime(ms: number): string {
  if (ms < 120_000) return `${ms / 1000}s`
  const restMs = ms % 60_000
  return formatDuration(ms - restMs) + (restMs > 0 ? `${restMs / 1000}s` : '')
}
