// The grammar reads a message in order, and so misses a stop in a frame that it doesn't have. This reads it as a bag of words.
import { after, containing, listOf, oneOf, startingWith } from '../words.ts'
import { LEAD_IN, THE_WORK } from './english.ts'

/** Words that can't be a thing to cancel. Words of time and condition, such as "when" and "later", are left out on purpose. */
const NAMES_NOTHING = new Set(
  `i im ive id ill me my myself we were us our you youre youve youd your yourself it its that thats this these those there theres here what whats whatever which
  a an the any some all every no not nothing anything everything something else other more longer anymore further such own of to for from with on in at about as by
  off out up down over back away ahead through along and but so or because since if than too very really quite rather just only even still already also instead
  is are am be been being was do does did done dont doesnt didnt isnt wasnt wont cant have has had having get gets got can could would will should must may might shall
  want wants wanted need needs needed like wish prefer mind minds think thought thinking guess mean meant know realized decided changed change made make let lets go gone
  ask asked tell told say said give gave given request requested begin began begun start started hear heard listen see try tried care bother help finish finished complete
  appreciate hope love suggest recommend able possible good great fine nice best better ok okay bad wrong right sure necessary unnecessary needless useless pointless
  important relevant irrelevant required mistake accident accidentally way point reason sorry apologies please thanks thank yes yeah oh well hey second
  moment minute time ago now today sudden suddenly quickly soon straight forthwith totally fully simply actually honestly entirely much lot bit little enough
  long taking tired sick annoying busy underway progress course particular specific original initial thing things talk speech voice words speak pretend never conversation
  execute perform carry carrying carried work worked run proceed effort efforts works plan sequence routine assignment nonsense madness functions procedures proceedings processing
  session dialogue discussion selection directive directions endeavor undertaking instant wanna gotta gonna continue keep rid skip drop dismiss erase ignore scratch`.split(
    /\s+/,
  ),
)

const STOPS = 'stop, cancel, abort, halt, quit, cease, terminate, discontinue, abandon, disregard, suspend, never ?mind'
/** With a thing after them these are everyday work, so they count only where there is none. */
const MAY_STOP = 'end, forget, scrap, pause, hush, quiet, retract, take back, no more'
const STOPPED =
  'stopp(?:ed|ing), cancell?(?:ed|ing|ation), abort(?:ed|ing), halted, terminated, discontinued, ended, silence'
/** "Get rid of it" and "skip that" are work for the agent, unless it is the request that should go. */
const REMOVES_REQUEST =
  /^(?:skip|drop|dismiss|erase|ignore|scratch|get rid of) (?:\w+ ){0,2}(?:request|command|instruction|task|question|what i|whatever i|i said|i asked) /
const ORDER = startingWith(`${STOPS}, ${MAY_STOP}`)
const STOP_WORD = containing(`${STOPS}, ${MAY_STOP}, ${STOPPED}`)

const WISH = containing(
  'please, wants?, needs?, like, love, wish, prefer, appreciate, hope, suggest, recommend, (?:you|we|this|that|task) (?:should|must), better, best, (?:good|great|nice|fine) (?:if|to), (?:can|could|would|will) (?:you|we|it|that|this), have to, has to, wanna, gotta, let me, give me, (?:can|could|may) i, a way to, go ahead, lets, time to, help me',
)
/** Before the verb, these make it a question, a report or a refusal. */
const NO_WISH = containing(
  'no, not, never, change, dont, doesnt, didnt, isnt, wont, cant, did, does, was, (?<!have |has )been, what, whats, tell me, know, how, (?:should|do|will) i, should (?:you|we|it|that|this|have), like (?:it|that|this|the \\w+) (?:is|has|just|got), (?:seems|looks) like',
)
const NOUN_COMES = /(?:^| )(?:the|an?|my|your|next|last|first) $/

/** The work in hand is known to both, so it is never "a request" or "something". */
const OTHER_OBJECT = containing(
  `${oneOf(`${STOPS}, ${MAY_STOP}`)} (?:an?|some|something|one of), end (?:with|at|in|on)`,
)

/** A stop beside a question or another order is a part of that. */
const OTHER_BUSINESS = startingWith(
  'which, what, whats, make, run, execute, start, begin, change(?! of ), try, finish, complete',
)

const IT_IS = '(?:(?:it|its|that|thats|this) (?:task |request )?(?:is )?)?'
/** A request that is taken back, with no word for stopping. */
const WITHDRAWAL = new RegExp(
  `^${oneOf(`
    (?:ive|i have|i) (?:just )?changed my mind, i (?:actually |really )?(?:dont|do not) (?:need|want) (?:\\w+ ){0,6}(?:any ?more|any longer|after all),
    i no longer (?:need|want|require), ${IT_IS}no longer (?:needed|necessary|required), ${IT_IS}(?:not|isnt) (?:needed|necessary) any ?more,
    i (?:didnt|did not) mean to (?:ask|say|send|start), pretend i (?:didnt|never), (?:im|i am|were|we are) done (?:here|with (?:it|that|this)),
    (?:\\w+ ){0,3}(?:no (?:need|reason|point)|not necessary|(?:dont|do not) (?:wish|want|need))(?: for)?(?: you)? to (?:continue|keep going|go on|go any further|proceed|finish)`)} `,
)

/** Whether the words hold a wish that something should stop, and name nothing that it could be but the work in hand. */
export function wishesStop(words: string): boolean {
  const clauses = words.split(/(?<= )(?:[,.?]|so|but) /)
  return clauses.some(isWish) && clauses.every(namesNothing) && !clauses.some((clause) => OTHER_BUSINESS.test(clause))
}

function isWish(clause: string): boolean {
  const rest = after(LEAD_IN, clause)
  if (WITHDRAWAL.test(rest) || REMOVES_REQUEST.test(rest)) return true
  if (OTHER_OBJECT.test(clause)) return false
  if (ORDER.test(rest))
    return !/^\w+ (?:of|is|was|and|with|does|doesnt|did|didnt|isnt|wont|works|worked|should) /.test(rest)
  const found = STOP_WORD.exec(clause)
  const before = found ? `${clause.slice(0, found.index)} ` : ''
  return WISH.test(before) && !NO_WISH.test(before) && !NOUN_COMES.test(before)
}

const isEmpty = (word: string): boolean =>
  NAMES_NOTHING.has(word) || [THE_WORK, LEAD_IN, STOP_WORD].some((words) => words.test(`${word} `))

const namesNothing = (clause: string): boolean => !/¤| then /.test(` ${clause}`) && listOf(clause).every(isEmpty)
