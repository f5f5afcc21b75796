import { causeOf, hasCode, refuse } from '../core/errors.ts'
import type { SessionState } from '../core/state/index.ts'
import type { WorkingFolder } from '../runtime/forks/working-folder.ts'
import type { Commit } from '../runtime/plugins/hooks.ts'
import type { Plugin, PluginHost } from '../runtime/plugins/plugin.ts'
import { allKeys, keepKeys } from '../sandbox/keys.ts'
import { type CheckpointOptions, type Checkpoints, openCheckpoints } from './index.ts'

export type WorkingFolderOptions = Pick<CheckpointOptions, 'workdir' | 'dir' | 'limits'> & { exclude?: string[] }

/** The log names this many of a turn's files. The rest are read from the checkpoints. */
const LOGGED_FILES = 50

/** Checkpoints the working folder before each turn that may write, and logs what differs after it. */
export class CheckpointsPlugin implements Plugin, WorkingFolder {
  readonly name = 'checkpoints'
  readonly workingFolder = this
  readonly #checkpoints: Checkpoints
  /** Each session's latest task, so that a turn's end is checkpointed before the next turn writes. */
  readonly #lines = new Map<string, Promise<void>>()
  /** The sessions that have begun to write, until they rest. */
  readonly #writers = new Set<string>()
  readonly #releaseDir: () => void
  #host!: PluginHost

  constructor(options: WorkingFolderOptions) {
    // Diffs and restores run in the server, past the sandbox.
    const exclude = (): string[] => [...(options.exclude ?? []), ...allKeys().hidden]
    this.#releaseDir = keepKeys({ hidden: [options.dir] })
    const nowMs = (): number => this.#host.clock.now()
    this.#checkpoints = openCheckpoints({ ...options, exclude, nowMs, onError: (error) => this.#report(error) })
  }

  start(host: PluginHost): void {
    this.#host = host
    this.#checkpoints.prune().catch((error: unknown) => this.#report(error))
  }

  beforeWriting({ id: sessionId, forks }: SessionState, turnId: string, signal: AbortSignal): Promise<void> {
    this.#writers.add(sessionId)
    if (isSettledFor(forks, turnId) && !this.#lines.has(sessionId)) return Promise.resolve()
    return this.#inLine(sessionId, signal, async (state) => {
      const { checkpoint } = state.forks
      if (isSettledFor(state.forks, turnId)) return
      // A turn that is retried goes on from its first checkpoint.
      let id = checkpoint?.turnId === turnId ? checkpoint.id : null
      try {
        // A crash came between an earlier turn's end and its checkpoint.
        if (checkpoint?.isOpen) await this.#logChanges(state)
        id ??= await this.#checkpoints.take(sessionId, `before ${turnId}`, { signal })
        this.#host.setProblem(this.name, null)
      } catch (error) {
        if (signal.aborted) return
        this.#report(error)
      }
      await this.#host.dispatch(sessionId, { type: 'checkpoint_taken', turnId, id })
    })
  }

  committed({ state, events }: Commit): void {
    if (!isBusy(state)) this.#writers.delete(state.id)
    const { checkpoint } = state.forks
    if (!checkpoint?.isOpen || isAtWork(state, checkpoint.turnId)) return
    if (!events.some(({ type }) => type === 'turn_ended' || type === 'action_settled')) return
    void this.#inLine(state.id, undefined, async (now) => {
      if (now.forks.checkpoint?.turnId === checkpoint.turnId) await this.#logChanges(now)
    })
  }

  changes: WorkingFolder['changes'] = (fromId, toId, options) => this.#checkpoints.changes(fromId, toId, options)

  preview: WorkingFolder['preview'] = (id, options) => this.#checkpoints.previewRestore(id, options)

  restore: WorkingFolder['restore'] = async (id, { sessionId, token, beforeWriting }) => {
    // A fork and its original share the folder, and so do all other sessions.
    for (const writerId of this.#writers) {
      const writer = await this.#host.state(writerId)
      if (writer && isBusy(writer))
        refuse(
          'wrong_state',
          `The agent of the session "${writerId}" is at work in the folder, so no files were restored. Stop it first.`,
        )
    }
    return this.#checkpoints.restore(id, { expected: token, owner: sessionId, beforeWriting })
  }

  async inherit(forkId: string, original: SessionState): Promise<void> {
    if (!original.forks.checkpoint && !original.forks.from) return
    const ids = (await this.#checkpoints.list(original.id)).map(({ id }) => id)
    await this.#checkpoints.keep(forkId, ids)
  }

  erasing(sessionId: string): Promise<void> {
    this.#writers.delete(sessionId)
    return this.#checkpoints.forget(sessionId)
  }

  close(): Promise<void> {
    this.#releaseDir()
    return this.#checkpoints.close()
  }

  async #logChanges({ id: sessionId, forks: { checkpoint } }: SessionState): Promise<void> {
    if (!checkpoint?.isOpen || checkpoint.id === null) return
    const { turnId, id: fromId } = checkpoint
    const toId = await this.#checkpoints.take(sessionId, `after ${turnId}`)
    const changes = await this.#checkpoints.changes(fromId, toId, { diffs: false }).catch((error: unknown) => {
      if (hasCode(error, 'not_found')) return { files: [], total: 0 }
      throw error
    })
    const files = changes.files
      .slice(0, LOGGED_FILES)
      .map(({ path, status, addedLines, removedLines }) => ({ path, status, addedLines, removedLines }))
    await this.#host.dispatch(sessionId, { type: 'files_changed', turnId, fromId, toId, files, total: changes.total })
  }

  #inLine(
    sessionId: string,
    signal: AbortSignal | undefined,
    task: (state: SessionState) => Promise<void>,
  ): Promise<void> {
    const done = Promise.resolve(this.#lines.get(sessionId))
      .then(async () => {
        const state = await this.#host.state(sessionId)
        if (state) await task(state)
      })
      .catch((error: unknown) => void (signal?.aborted || this.#report(error)))
      .finally(() => this.#lines.get(sessionId) === done && this.#lines.delete(sessionId))
    this.#lines.set(sessionId, done)
    return done
  }

  #report(error: unknown): void {
    const isOver = hasCode(error, 'closed', 'not_found')
    if (!isOver) this.#host.setProblem(this.name, causeOf(error))
  }
}

/** A turn that has written without a checkpoint gets none later, since that would hold half of its work. */
const isSettledFor = ({ checkpoint }: SessionState['forks'], turnId: string): boolean =>
  checkpoint?.turnId === turnId && (checkpoint.isOpen || checkpoint.id === null)

const isBusy = ({ turn, actions }: SessionState): boolean => turn !== null || actions.length > 0

/** After a gentle stop, an action outlives its turn. */
const isAtWork = ({ turn, actions }: SessionState, turnId: string): boolean =>
  turn?.id === turnId || actions.some((action) => action.turnId === turnId)
