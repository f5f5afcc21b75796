import { SKIP_REASONS } from '../../../client/index.ts'
import type { ChangedFile } from '../../../core/events/forks.ts'
import type { SkippedFile } from '../../../core/state/forks.ts'
import type { Changes, FileChange, RestorePreview } from '../../../runtime/forks/working-folder.ts'
import { plural } from '../../terminal/layout.ts'
import { oneLine, verbatim } from '../../terminal/printable.ts'

const FILES_NAMED = 20
const MARKS: Record<ChangedFile['status'], string> = { added: 'A', modified: 'M', deleted: 'D' }
const OMISSIONS: Record<NonNullable<FileChange['omitted']>, string> = {
  binary: 'It is not text.',
  too_large: 'It is too large for a diff.',
  too_many: 'There was no room left for its diff; ask for it by its path.',
}

const fileLine = ({ status, path, addedLines, removedLines }: ChangedFile): string =>
  `${MARKS[status]} ${oneLine(path)}  +${addedLines} -${removedLines}`

const andMore = (count: number): string[] => (count > 0 ? [`… and ${plural(count, 'more file')}`] : [])

export const fileLines = ({ files, total }: Changes, most = FILES_NAMED): string[] => [
  ...files.slice(0, most).map(fileLine),
  ...andMore(total - Math.min(files.length, most)),
]

export const skippedLines = (skipped: readonly SkippedFile[] = []): string[] => [
  ...skipped
    .slice(0, FILES_NAMED)
    .map(({ path, reason }) => `${oneLine(path)} stays as it is: ${SKIP_REASONS[reason]}.`),
  ...andMore(skipped.length - FILES_NAMED),
]

export const previewLines = (preview: RestorePreview): string[] => [
  ...fileLines(preview),
  ...skippedLines(preview.skipped),
]

export function diffText({ files, total }: Changes): string {
  const diffs = files.map((file) =>
    [
      fileLine(file),
      file.kind && `It was ${file.kind.before}, and is now ${file.kind.after}.`,
      file.omitted ? OMISSIONS[file.omitted] : verbatim(file.diff?.trimEnd() ?? ''),
      file.isCut && '… The rest of this diff is cut.',
    ]
      .filter(Boolean)
      .join('\n'),
  )
  return [...diffs, ...andMore(total - files.length)].join('\n\n')
}
