import { TurnwiseError } from '../core/errors.ts'

/** No checkpoint can be taken until somebody changes the folder or the machine. The message says what to change. */
export class CheckpointsUnavailable extends TurnwiseError {
  readonly reason: 'too_large' | 'no_git' | 'no_folder'

  constructor(reason: CheckpointsUnavailable['reason'], message: string) {
    super(reason === 'too_large' ? 'too_large' : 'wrong_state', message)
    this.reason = reason
  }
}

export class CheckpointGone extends TurnwiseError {
  constructor() {
    super('not_found', 'That checkpoint of the files is no longer kept. Old ones are pruned.')
  }
}

export class FolderChanged extends TurnwiseError {
  constructor() {
    super('wrong_state', 'The files have changed since the preview, so nothing was restored. Look at a new preview.')
  }
}

export function tooLarge(what: string): CheckpointsUnavailable {
  return new CheckpointsUnavailable(
    'too_large',
    `The working folder is too large for checkpoints: ${what}. List what needs none in its .gitignore, or use a smaller folder.`,
  )
}
