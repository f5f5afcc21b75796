import type { Config } from '../config/index.ts'
import { fill } from '../core/language/sentences.ts'
import type { LinkedNote } from './check-ins.ts'
import type { Situation } from './situation.ts'
import { nameDay } from './time.ts'
import { asText } from './words.ts'

const asSentence = (words: string): string => asText(/[.!?…]$/.test(words) ? words : `${words.replace(/[,:;]$/, '')}.`)

/** The paragraph for a due note that no model has worded. */
export function paragraphFor(
  { note, event, showings }: LinkedNote,
  { now, timeZone }: Situation,
  { templates, showings: most }: Config['addenda'],
): string {
  const sentences = [
    fill(templates.note, { title: asText(note.title) }),
    note.state && fill(templates.noteState, { state: asSentence(note.state) }),
    event &&
      fill(templates.event, {
        title: asText(event.title.slice(0, 200)),
        due: nameDay(event.startMs, now.atMs, timeZone),
      }),
    templates.noteHelp,
    most > 1 && showings === most - 1 && templates.last,
  ]
  return sentences.filter(Boolean).join(' ')
}
