import { containing, listOf, toWords } from '../words.ts'
import { subjectsOf } from './subjects.ts'

export interface Plan {
  stems: Set<string>
  /** The stem of its first word, unless it does several things. */
  verb: string | undefined
  subjects: Set<string>
  /** Whether it is known to be an errand, such as a booking or a payment, so that "table" is furniture. */
  isEveryday: boolean
  /** Whether it can't be taken back, so that any question is doubt. */
  isDestructive: boolean
  /** Whether it sends or writes a text, so that an order to write or say something is about that text. */
  isText: boolean
  /** Whether it is known to be technical work that reaches nobody else and destroys nothing, such as an edit or a test run. */
  isContained: boolean
}

const CHARACTERS_READ = 1000
const DESTRUCTIVE = containing(
  'delete, remove, drop(?! (?:\\w+ )?off), erase, wipe, destroy, purge, truncate, overwrite, reset, force, kill, terminate, rm, deploy, migrate',
)
const OUTWARD = containing(
  'push, merge, commit, release, upload, restart, install, prod, production, apply, curl, ssh, sudo, pay, send, e-?mail, message, post, reply, publish, comment, notify',
)
const WORKSPACE = containing('edit(?:ing)?, files?, code, tests?, build, lint, refactor, implement(?:ing|ation)?')
const TEXT = containing('send, e-?mail, message, post, reply, publish, write, draft, comment, notify')
const TECHNICAL =
  /[`_/\\]|\w\.[a-z]{2,4}\b|\b(?:run|sql|database|column|index|query|git|branch|commit|server|service|file|folder|config|script|e-?mail|message|post|update|edit|create)\b/i
/** What a plan that gives only names is most likely about. The first that fits counts. */
const IMPLIED_SUBJECTS = [
  [containing('depart\\w*, leaving, passengers?, travell?ers?, (?:tickets?|seats?) from'), ['journeys']],
  [containing('tickets?, seats?'), ['outings']],
  [containing('play(?:ing|ed)?'), ['music']],
  [containing('visit(?:ing)?, viewing, tour'), ['housing', 'care']],
  [containing('check(?:ing)? in, check-in, nights'), ['lodging']],
  [containing('book(?:ing)?, reserv\\w+, people, party of'), ['dining']],
] as const
const SEVERAL_THINGS = /\b(?:and|then)\b|[,;&|\n]/i
const AMOUNT = /[$€£](?=\d[\d,])/g
/** The Steak House is no house. */
const NAME = /(?<=[^.!?:\s] )\p{Lu}\p{Ll}+/gu

/** Sharing one of these with the plan shows nothing. */
const COMMON_WORDS = new Set(
  `a an the and or of to in on at for from by with about as into out up off over near around is are was were be been am do does did have has had will would can
  could should may might shall i im id ill ive me my we us our you your youd youre it its that thats this there here what whats when where which who how some any
  something anything all also just now then so if please thanks thank ok okay yes no not like want wanted need help get make go going take see know let lets tell
  give confirm following details correct right good great nice new next today tomorrow day time week date one place city`.split(
    /\s+/,
  ),
)

export function readPlan(description: string): Plan {
  const text = description.slice(0, CHARACTERS_READ).replace(AMOUNT, 'money ')
  const words = toWords(text)
  const list = listOf(words)
  const names = new Set(text.match(NAME)?.map((name) => name.toLowerCase()))
  const unnamed = subjectsOf(list.filter((word) => !names.has(word)))
  const found = unnamed.size > 0 ? unnamed : subjectsOf(list)
  const subjects = found.size > 0 ? found : new Set(IMPLIED_SUBJECTS.find(([signs]) => signs.test(words))?.[1])
  const isDestructive = DESTRUCTIVE.test(words)
  const isEveryday = subjects.size > 0 && !isDestructive && !TECHNICAL.test(text)
  const verb = SEVERAL_THINGS.test(text) ? undefined : stemsOf(list.slice(0, 1))[0]
  const parts = `${list.join(' ')} `
  const isContained =
    WORKSPACE.test(parts) &&
    !isEveryday &&
    !DESTRUCTIVE.test(parts) &&
    !OUTWARD.test(parts) &&
    description.length <= CHARACTERS_READ
  return {
    stems: new Set(stemsOf(list)),
    verb,
    subjects,
    isEveryday,
    isDestructive,
    isContained,
    isText: TEXT.test(words),
  }
}

/** The words that carry meaning, cut so that "reports" and "reported" meet "report". */
export function stemsOf(words: readonly string[]): string[] {
  return words.filter((word) => !COMMON_WORDS.has(word)).map((word) => word.replace(/(?<=...)(?:ing|ed|es|e|s)$/, ''))
}
