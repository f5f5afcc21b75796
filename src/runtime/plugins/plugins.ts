import type { SessionState } from '../../core/state.ts'
import type { Work } from '../../core/work.ts'
import type { RecordChange } from '../../stores/store.ts'
import { type Logger, traceOf } from '../log.ts'
import type { Commit, Plugin } from './plugin.ts'

/** The records that each plugin, by position, puts in one commit. */
export type StagedRecords = RecordChange[][]

/** Calls the plugins, so that a fault in one never costs a commit. */
export class Plugins {
  readonly all: readonly Plugin[]
  readonly workingFolder: Plugin['workingFolder']
  readonly #log: Logger

  constructor(plugins: readonly Plugin[], log: Logger) {
    this.all = plugins
    this.workingFolder = plugins.find(({ workingFolder }) => workingFolder)?.workingFolder
    this.#log = log
  }

  stage(commit: Commit): StagedRecords {
    return this.all.map((plugin) => this.#guard(plugin, () => plugin.recordsFor?.(commit)) ?? [])
  }

  committed(commit: Commit, staged: StagedRecords): void {
    for (const [index, plugin] of this.all.entries())
      this.#guard(plugin, () => plugin.committed?.(commit, staged[index] ?? []))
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
    const plugin = this.all.find(({ aroundWork }) => aroundWork)
    if (plugin?.aroundWork) plugin.aroundWork(state, work, start)
    else start()
  }

  holdBack(state: SessionState): boolean {
    return this.all.some((plugin) => this.#guard(plugin, () => plugin.holdsBack?.(state)))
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

  #guard<Value>(plugin: Plugin, call: () => Value): Value | undefined {
    try {
      return call()
    } catch (error) {
      this.#report(plugin, error)
      return undefined
    }
  }

  #report({ name }: Plugin, error: unknown): void {
    this.#log.error({ plugin: name, ...traceOf(error) }, 'A plugin failed.')
  }
}
