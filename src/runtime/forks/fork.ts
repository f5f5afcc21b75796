import { z } from 'zod'
import { keysOf } from '../../config/fields.ts'
import { hasCode, refuse } from '../../core/errors.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { Engine } from '../engine.ts'
import { identifier, parseInput } from '../inputs.ts'
import { readView } from '../reading/reading.ts'
import { copyLog } from './copying.ts'
import { type Later, readLater } from './later.ts'
import type { Changes, RestorePreview, WorkingFolder } from './working-folder.ts'

const turnNumber = z.int().positive()

export const forkInput = keysOf({
  beforeTurn: turnNumber,
  /** With a preview's `token`, it is refused if the files are no longer as that preview found them. */
  restoreFiles: z.union([z.boolean(), identifier], "expected true, false or a preview's token").optional(),
})
export type ForkInput = z.input<typeof forkInput>

/** Without `beforeTurn`, it is about undoing the session's own restore. */
const previewInput = keysOf({ beforeTurn: turnNumber.optional(), path: z.string().optional() })
export type PreviewInput = z.input<typeof previewInput>

export const undoRestoreInput = keysOf({ token: identifier.optional() })
export type UndoRestoreInput = z.input<typeof undoRestoreInput>

const changesInput = keysOf({ turn: turnNumber, path: z.string().optional() })
export type ChangesInput = z.input<typeof changesInput>

const LOGGED_SKIPS = 50

const NOTHING_TO_RESTORE: RestorePreview = { files: [], total: 0, skipped: [], skippedTotal: 0, token: 'nothing' }

const stateOf = (engine: Engine, sessionId: string): Promise<SessionState> =>
  engine.use(sessionId, ({ committed }) => committed)

const folderOf = ({ env }: Engine): WorkingFolder =>
  env.plugins.workingFolder ?? refuse('wrong_state', 'This server keeps no checkpoints of a working folder.')

/** Opens a session with all that came before a turn, and gives its id. */
export async function fork(engine: Engine, sessionId: string, input: ForkInput, by: Person): Promise<string> {
  const { beforeTurn, restoreFiles = false } = parseInput(forkInput, input)
  const { env } = engine
  const original = await stateOf(engine, sessionId)
  const later = await readLater(env, original, beforeTurn)
  const folder = restoreFiles === false ? undefined : folderOf(engine)
  const checkpointId = folder && checkpointIdOf(later)
  const restore = folder && checkpointId ? await prepare(folder, original, checkpointId, restoreFiles) : undefined

  const { title, goal, mode, owner, assignee, metadata } = original
  // A participant could read a session that they own, and an operator's other way is not yet meant for them.
  const settings = { title, goal, mode, owner: owner?.role === 'operator' ? owner : null, assignee, metadata }
  const from = { sessionId, beforeTurn }
  const forkId = await copyLog(env, original, later.cutSeq, {
    type: 'finish_fork',
    by,
    from,
    leftBehind: later.leftBehind,
    earlierChanges: later.earlierChanges,
    settings,
  })
  try {
    await env.plugins.workingFolder?.inherit(forkId, original)
    if (restore) await apply(engine, forkId, restore, { by })
  } catch (error) {
    if (!(await stateOf(engine, forkId)).forks.restore) await engine.erase(forkId)
    throw error
  }
  const link = { sessionId: forkId, beforeTurn }
  await engine
    .dispatch(sessionId, { type: 'link_fork', by, fork: link, hasRestoredFiles: restore !== undefined })
    .catch(unlessDeleted)
  return forkId
}

/** A fork is whole without its original. */
function unlessDeleted(error: unknown): void {
  if (!hasCode(error, 'not_found')) throw error
}

/** A later checkpoint would put back only a part, and pass that off as all. */
const checkpointIdOf = ({ leftBehind: { checkpointId } }: Later): string | undefined =>
  checkpointId === null
    ? refuse('wrong_state', 'The files cannot be put back that far: the folder got no checkpoint at the time.')
    : checkpointId

export async function previewRestore(engine: Engine, sessionId: string, input: PreviewInput): Promise<RestorePreview> {
  const { beforeTurn, path } = parseInput(previewInput, input)
  const state = await stateOf(engine, sessionId)
  const folder = folderOf(engine)
  const id = beforeTurn === undefined ? undoIdOf(state) : checkpointIdOf(await readLater(engine.env, state, beforeTurn))
  return id === undefined ? NOTHING_TO_RESTORE : folder.preview(id, { path })
}

export async function undoRestore(
  engine: Engine,
  sessionId: string,
  input: UndoRestoreInput,
  by: Person,
): Promise<void> {
  const { token = true } = parseInput(undoRestoreInput, input)
  const state = await stateOf(engine, sessionId)
  const restore = await prepare(folderOf(engine), state, undoIdOf(state), token)
  const isRedo = state.forks.restore?.isUndo && !state.forks.unfinishedUndoId
  await apply(engine, sessionId, restore, { by, isUndo: isRedo ? undefined : true })
}

export async function changedFiles(
  engine: Engine,
  sessionId: string,
  input: ChangesInput,
  by: Person,
): Promise<Changes> {
  const { turn, path } = parseInput(changesInput, input)
  const { turns } = await readView(
    engine.env.logs,
    await stateOf(engine, sessionId),
    { turns: 1, before: turn + 1 },
    by,
  )
  const { changed } =
    turns.find(({ number }) => number === turn) ?? refuse('not_found', 'There is no such turn in this session.')
  return changed ? folderOf(engine).changes(changed.fromId, changed.toId, { path }) : { files: [], total: 0 }
}

const undoIdOf = ({ forks }: SessionState): string =>
  forks.unfinishedUndoId ??
  forks.restore?.undoId ??
  refuse('wrong_state', 'This session has restored no files, so there is nothing to undo.')

interface Restore {
  id: string
  token?: string
}

async function prepare(
  folder: WorkingFolder,
  state: SessionState,
  id: string,
  expected: string | boolean,
): Promise<Restore> {
  if (state.turn || state.actions.length > 0)
    refuse('wrong_state', 'The agent is at work in the folder, so no files were restored. Stop it first.')
  const { token } = await folder.preview(id, { diffs: false })
  if (typeof expected === 'string' && expected !== token)
    refuse('wrong_state', 'The files have changed since the preview, so nothing was restored. Look at a new preview.')
  return typeof expected === 'string' ? { id, token } : { id }
}

/** The way back is in the log before any file changes, so that no crash can cost somebody their own edit. */
async function apply(
  engine: Engine,
  sessionId: string,
  { id, token }: Restore,
  origin: { by: Person; isUndo?: true },
): Promise<void> {
  // Not `engine.dispatch`, which would wait for a deletion that in turn waits for the checkpoints.
  const { skipped } = await engine.use(sessionId, (session) =>
    folderOf(engine).restore(id, {
      sessionId,
      token,
      beforeWriting: (undoId, total) =>
        session.dispatch({ type: 'files_restored', undoId, targetId: id, total, ...origin }),
    }),
  )
  await engine.dispatch(sessionId, { type: 'files_skipped', skipped: skipped.slice(0, LOGGED_SKIPS) })
}
