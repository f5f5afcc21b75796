import { LIKELY } from './classifier.ts'
import type { Clause } from './clauses.ts'
import { words } from './pattern.ts'
import { isPast } from './tagger.ts'
import { setOf } from './vocabulary.ts'

/** Words that may say that something is over. */
export interface Ending {
  /** A `deed` only tells of something that happened, which may or may not be the end of a matter. */
  kind: 'called off' | 'settled' | 'solved' | 'recovered' | 'deed'
  /** From 0 to 1. */
  certainty: number
  verb?: string
}

const CALLED_OFF = words(
  'never ?mind|nvm|forget (?:about|it|that|the)|no longer|(?:do not|not) (?:need|have|going) to(?! .*\\b(?:today|tonight|yet|by|in time)\\b)|no need|stop reminding|do not remind|' +
    '^cancel|cancell?ed|called (?:\\w+ ){0,3}off|(?:is|are) off$|not happening|already had|gave up|decided (?:not|against)|not .* any ?more|not .* after all',
)
const SETTLED = words(
  '(?:is|are|all|was|were|been|got|^) ?(?:~|all )(?:done|finished|complete|completed|sorted|fixed|solved|resolved|sent|paid|booked|submitted|merged|handled|over|ready|taken care of)|' +
    'went (?:really |very )?(?:well|fine|great|ok|okay|badly|smoothly)|(?:is|are) (?:fine|gone)|got (?:\\w+ ){1,3}back|got the (?:job|offer|results?)|' +
    'came (?:back(?! (?:\\w+ )?(?:high|low|positive|abnormal))|through)|heard back|got back to|arrived|(?:took|taken) care of|(?:handed|turned) (?:\\w+ ){0,2}in|(?:is|are) in$',
)
const SOLVED = words(
  '(?:works|working) (?:now|fine|perfectly|great)|(?:that|it|this) (?:worked|works|did it|fixed it)|figured (?:it |that |this )?out|got it (?:to )?work(?:ing)?|(?:fixed|solved) (?:it|that)',
)
const NOT_YET = words(
  'not|never|almost|nearly|half(?! an? )|halfway|partly|until|once|if|when|as soon as|started|tried|worked on',
  'will|would|can|should|could|must|need|needs|wish|hope|to be|to get',
)
/** What follows these is no part of the news: "I sent it, and I hope that they like it". */
const AFTERTHOUGHT = / (?:and i|so i|let me|because) /

const RECOVERED = words(
  "(?:is|am|are|'s|feels?|feeling|doing|sleeping|slept) ~(?:so )?(?:much |a lot |all |completely )?(?:better|fine|well|great|gone|healed|recovered)",
  'cleared up|went away|has (?:gone|healed|recovered)|back (?:at school|to normal)|out of (?:the )?hospital|made up|no more (?:pain|\\w+aches?)|stopped hurting',
)

const FINISHING_VERBS = setOf(`
  finish complete do send submit pay book file renew fix solve resolve sort merge deliver publish ship buy order mail
  email post return sign schedule handle receive pass repair replace collect arrange organise organize register`)
const TALKING_VERBS = setOf('call phone ring text talk speak see visit meet')

/** "Call Mum" is done by "I spoke to Mum". */
export const deedOf = (verb: string | undefined): string | undefined =>
  verb && TALKING_VERBS.has(verb) ? 'call' : verb

/** A set phrase makes it at least this certain, and is no guess of the classifier's. */
const CERTAINTY_OF_A_PHRASE = 0.3

export function endingOf({ words, plain, isQuestion, over }: Clause): Ending | undefined {
  if (isQuestion && over < LIKELY) return undefined
  const phrase = (kind: Ending['kind'], verb?: string): Ending => ({
    kind,
    certainty: Math.max(over, CERTAINTY_OF_A_PHRASE),
    verb,
  })
  if (CALLED_OFF.test(plain) && !/not (?:let me )?forget/.test(plain)) return phrase('called off')
  if (NOT_YET.test(plain.split(AFTERTHOUGHT, 1)[0] ?? plain)) return undefined
  const verb = words.find(isPast)?.lemma
  if (RECOVERED.test(plain)) return phrase('recovered')
  if (SOLVED.test(plain)) return phrase('solved', verb)
  if (SETTLED.test(plain) || FINISHING_VERBS.has(verb ?? '')) return phrase('settled', verb)
  return { kind: 'deed', certainty: over, verb }
}
