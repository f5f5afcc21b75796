import type { Evidence, Verdict } from '../../core/vocabulary.ts'
import { evidenceFacts, uncitedNote } from '../../view/evidence.ts'
import { wrap } from '../terminal/layout.ts'
import { oneLine } from '../terminal/printable.ts'
import { noteRows, RESULTS } from './cards.ts'
import type { TerminalPage } from './markdown.ts'

const markOf = (item: Evidence): (typeof RESULTS)['done'] =>
  'state' in item ? RESULTS[item.state] : ['?', 'Answered', 'yellow']

const evidenceText = (item: Evidence): string => oneLine([item.description, ...evidenceFacts(item)].join(' · '))

export const evidenceLine = (item: Evidence): string => `${markOf(item)[0]} ${evidenceText(item)}`

/** It is not green, since an outcome may well say that nothing is fixed. */
export function verdictRows(verdict: Verdict, page: TerminalPage): string[] {
  const { outcome, rationale, by, evidence } = verdict
  const { style, width } = page
  const uncited = uncitedNote(verdict)
  return [
    ...noteRows(`Concluded by ${by}: ${outcome}${rationale ? `. ${rationale}` : ''}`, 'cyan', page),
    ...evidence.flatMap((item) => {
      const [mark, , tone] = markOf(item)
      return wrap(evidenceText(item), width, `  ${style[tone](mark)} `)
    }),
    ...(uncited ? wrap(style.dim(uncited), width, '  ') : []),
  ]
}
