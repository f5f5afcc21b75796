import type { Decision, DecisionWith, PluginRules, Use } from '../../core/decision.ts'
import type { Incoming } from '../../core/messages/incoming.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Work } from '../../core/work.ts'
import type { EventBodies } from '../../extended-core.ts'
import type { RecordChange } from '../../stores/store.ts'
import { type Logger, traceOf } from '../log.ts'
import type { Commit, PluginHooks } from './hooks.ts'

/** The records that plugins put in one commit. Most put none, and are left out. */
export type StagedRecords = Map<PluginHooks, RecordChange[]>

const NO_RECORDS: readonly RecordChange[] = []

/** Calls the plugins. A fault in one never costs a commit that the core has decided on. */
export class Plugins implements PluginRules {
  readonly all: readonly PluginHooks[]
  readonly workingFolder: PluginHooks['workingFolder']
  readonly finisher: PluginHooks['finisher']
  readonly #wrapper: PluginHooks | undefined
  readonly #log: Logger

  constructor(plugins: readonly PluginHooks[], log: Logger) {
    this.all = plugins
    this.workingFolder = plugins.find(({ workingFolder }) => workingFolder)?.workingFolder
    this.finisher = plugins.find(({ finisher }) => finisher)?.finisher
    this.#wrapper = plugins.find(({ aroundWork }) => aroundWork)
    this.#log = log
  }

  finishesReplies(state: SessionState): boolean {
    return this.finisher?.isOn(state) ?? false
  }

  useOf(decision: Decision, message: Incoming): Use | undefined {
    for (const plugin of this.all) {
      const use = plugin.useOf?.(decision as DecisionWith<EventBodies>, message)
      if (use) return use
    }
    return undefined
  }

  stage(commit: Commit): StagedRecords {
    const staged: StagedRecords = new Map()
    for (const plugin of this.all) {
      const records = plugin.recordsFor && this.#guard(plugin, () => plugin.recordsFor?.(commit))
      if (records?.length) staged.set(plugin, records)
    }
    return staged
  }

  committed(commit: Commit, staged: StagedRecords): void {
    for (const plugin of this.all)
      if (plugin.committed) this.#guard(plugin, () => plugin.committed?.(commit, staged.get(plugin) ?? NO_RECORDS))
  }

  async loading(sessionId: string, seq: number): Promise<void> {
    for (const plugin of this.all) {
      if (plugin.loading) await plugin.loading(sessionId, seq).catch((error: unknown) => this.#report(plugin, error))
    }
  }

  unloaded(sessionId: string): void {
    for (const plugin of this.all) this.#guard(plugin, () => plugin.unloaded?.(sessionId))
  }

  receiving(sessionId: string, messageId: string): void {
    for (const plugin of this.all) this.#guard(plugin, () => plugin.receiving?.(sessionId, messageId))
  }

  aroundWork(state: SessionState, work: Work, start: () => void): void {
    if (this.#wrapper?.aroundWork) this.#wrapper.aroundWork(state, work, start)
    else start()
  }

  holdBack(state: SessionState): boolean {
    return this.all.some((plugin) => plugin.holdsBack && this.#guard(plugin, () => plugin.holdsBack?.(state)))
  }

  async close(): Promise<void> {
    for (const plugin of this.all.toReversed()) {
      try {
        await plugin.close?.()
      } catch (error) {
        this.#report(plugin, error)
      }
    }
  }

  #guard<Value>(plugin: PluginHooks, call: () => Value): Value | undefined {
    try {
      return call()
    } catch (error) {
      this.#report(plugin, error)
      return undefined
    }
  }

  #report({ name }: PluginHooks, error: unknown): void {
    this.#log.error({ plugin: name, ...traceOf(error) }, 'A plugin failed.')
  }
}
