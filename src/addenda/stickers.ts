import { STICKERS } from '../core/notes.ts'
import { setOf } from './language/vocabulary.ts'
import type { Topic } from './topics/topic.ts'

/** The first field that holds one of a topic's things gives its sticker. */
const FIELDS = Object.entries({
  health: `doctor dentist appointment surgery operation scan mri biopsy blood prescription medication medicine pill tablet
    pharmacy hospital clinic physio therapy therapist pain knee headache migraine cough fever rash vaccination injection
    checkup diet gym tooth`,
  robotics: 'robot robotics servo actuator gripper drone lidar arduino motor',
  publications: 'paper manuscript article chapter journal abstract novel publisher editor preprint blog',
  research: 'experiment dataset hypothesis lab sample survey grant research thesis analysis',
  art: 'painting drawing sketch song music album portrait exhibition gallery poem illustration canvas piano guitar',
  logistics:
    'flight train ticket hotel passport visa trip luggage parcel package delivery airport car van rental holiday',
  family: `mom dad parent sister brother son daughter kid child wife husband grandma grandpa aunt uncle family baby dog
    cat vet house kitchen garden boiler roof tap sink landlord plumber wedding birthday`,
  strategy: 'strategy roadmap career retirement pension vision goal milestone mortgage saving',
  work: `code bug script app api repo branch pull-request test server database website project report presentation slide
    meeting interview client boss exam essay homework course tutorial wiki css game library function file`,
}).map(([field, words]) => ({ sticker: STICKERS[field as keyof typeof STICKERS], words: setOf(words) }))

export function stickerFor({ kept, kind, lead, terms }: Topic, isDated: boolean): string {
  if (kept?.note.sticker) return kept.note.sticker
  if (kind === 'idea' && lead.by === 'agent') return STICKERS.idea
  if (kind === 'deadline') return STICKERS.deadlines
  const field = FIELDS.find(({ words }) => terms.some((term) => words.has(term)))
  return field?.sticker ?? (kind === 'feeling' ? STICKERS.personal : isDated ? STICKERS.deadlines : STICKERS.tasks)
}
