import { after, containing, listOf, oneOf, startingWith } from '../words.ts'
import { withoutCourtesy } from './assent.ts'
import { AMENDMENT, NEW_VALUE, OTHER_OPTION } from './objections.ts'

const ASKING = `whats?, whens?, wheres?, whos?, whom, am i, which, how, hows, is, are, does, do (?:you|they|i|we), will, would, can, could, may, have they, has, did they, was, were`
const QUESTION = startingWith(
  `(?:(?:at|in|on|from|to|for|by|about|just|exactly|approximately|roughly|by any chance|out of curiosity) (?:, )?)?${oneOf(ASKING)}`,
)

const TELL_ME = startingWith(`
  (?:(?:can|could|would|will) you (?:please |also |kindly )*|kindly |just )?(?:(?:mind )?tell(?:ing)? me|let me know|inform me|find out|(?:check|see|confirm|verify|ask) (?:if|whether)),
  (?:i (?:also |just )?(?:want|need|would (?:also )?like)|id (?:also )?like|ill need) to (?:know|find out|ask), (?:can|could|may) i (?:please |also )?(?:know|ask),
  (?:i (?:was|am)|im) (?:also |just )?(?:wondering|curious), i wonder`)

/** What people ask about once they have agreed. */
const DETAIL = containing(
  'address, phone, contact, (?:their|the) (?:number|name|location|album|artist|director|station|airport|terminal), info(?:rmation)?, details, prices?, total, pricing, costs?, fare, genre, ratings?, how (?:much|long|many|far|expensive)',
)
const FETCH = startingWith(
  'get, give, provide, share, have, find, look up, check, confirm, show, send(?= (?:me|their) ), the, their, its, an?, address, phone, contact, price',
)

/** "The address is…", "send the price to my boss" */
const GIVES_DETAIL = containing('(?:to|in) (?:my|the|his|her), (?:address|number|price|name) (?:is(?! [.?] |$)|should)')
/** "They have parking?" */
const DECLARED = startingWith('they, theyre, there, theres, any, if they, whether, you (?:know|have)')

/** Questions that ask for something to be done, or done otherwise. */
const SUGGESTION = startingWith(`
  (?:can|could|would|will|shall|should|may) (?:you|we|u)(?! (?:(?:happen to )?know|say) ), (?:can|could|may|should) i(?! (?:bring|smoke|park|sit) ), (?:can|could) (?:it|that|this) be,
  (?:what|how) about, (?:is|would) it (?:be )?(?:possible|better), why, do you mind, which \\w+ (?:\\? |$), (?:to |for )?who(?:m| else)?(?= \\? |$)`)
const SECOND_ORDER = containing('(?:and|also|,) (?:also |please )?(?:add|cc|include|attach|send it|use|make|put)')

/** The person says that this is another matter. */
const ASIDE = startingWith(`
  unrelated(?: question)?, off topic, separately(?! (?:to|for|please) ), on (?:another|a different|a separate|an unrelated) (?:note|topic|subject),
  (?:different|separate|side) (?:question|topic|thing), (?:in the )?meantime, meanwhile, while (?:thats|that is|it is|its|that|it) (?:running|runs|going),
  after(?:wards| that| this), (?:when|once) (?:youre|you are|thats|that is|its) (?:done|finished)`)

/** The start of a request, up to its verb or its object. */
const WISH = startingWith(`
  (?:i|we) (?:(?:also|just|really|still|now|would|will|do|might|may|think i) )*(?:want|wanna|need|like|love|wish|have to|gotta|require|plan|feel like)(?: (?:you|some help|your help|help))?(?: (?:to|with|in))?,
  (?:id|wed|ill) (?:also |really |just )?(?:like|love|need|want)(?: you| help)?(?: to)?,
  (?:im|i am|we are|were|i was|i will be|ill be) (?:also |now )?(?:interested in|in the mood (?:for|to)|in need of|(?:trying|planning|hoping|going|wanting|looking) to|thinking (?:of|about)),
  (?:im|i am|we are|i was)(?: also| now)?(?= (?:looking|searching|seeking) ), (?:can|could|would|will|may) (?:you|u|i|we)(?: be able to)?,
  (?:help|assist)(?: me| us)?(?: out)?(?: to| with| in)?, is it possible to, (?:how|what) about, lets, let me, please, also, just, kindly`)

/** Requests that start a task of their own, whatever they are about. */
const NEW_TASK = startingWith(`
  (?:find|search|look|seek|browse|discover|locate)(?:ing)?(?: for| up| me| us| out)* (?:an?(?! (?:\\w+ )?(?:time|slot|date|day|place) )|some|(?:something|somewhere|anything) (?:fun|interesting|exciting|cool|to)|(?:\\w+ )?(?:things|places)),
  (?:do|see|get|go) (?:something|somewhere) (?:fun|interesting|exciting|cool), (?:are there |is there )?any(?:thing)? (?:fun|interesting), whats? (?:is there|can i) (?:to )?do (?:in|around|near), whats (?:happening|going on) (?:in|around|near|this|tonight),
  (?:recommend|suggest|translate|define)(?! (?:the|to|into|something|somewhere|a (?:time|date|day)) ), remind me to, tell me (?:a(?! (?:bit|little) )|an|something(?! about the )),
  (?:write|draft|compose) (?:me )?(?:a|an), explain what a, how (?:do|can|would) (?:i|one)(?! \\w+ the ),
  who (?:wrote|won|invented|discovered|painted|directed|founded), what (?:time|day) is it, whats the (?:time|date)(?= (?:in|now|today|\\?) ), how are you(?= (?:\\?|doing|today) |$)`)

/** Verbs that start another errand, where the plan is one too. */
const ERRAND = startingWith('(?:find|search|look|rent|buy|hear|visit|explor|brows|request)(?:e|ing)?')

/** "Find somewhere downtown" leaves out what to find, so it is more of the plan. */
const SAME_ERRAND =
  /^\w+ (?:for |me |us )*(?:something|somewhere|someplace|anything|a (?:\w+ )?(?:place|time|slot)) (?!(?:\w+ )?to |fun |interesting )/

const ORDER = startingWith(`
  book, reserve, rent, buy, purchase, order, get, make, schedule, play, watch, see, listen, hear, check, show, list, give, tell, call, set, create, transfer, pay,
  request, visit, plan, view, take, catch, send, put, provide, share`)

/** Signs of a request, wherever in the sentence they stand. */
const DESIRE = containing(`
  (?:want|need|wish|desire|require|seek|search|find|hunt|hope|like|love|fancy|crave|plan)(?:s|ed|ing|ning)?, look(?:ing)? (?:for|up|to), interested, in the mood, keen, eager,
  feel like, would be (?:nice|great|good|fun), (?:have|got|going) to, (?:get|show|give|book) me, help, any, please, \\?`)

/** What is left of "also the calendar invite please". */
const ADDITION = /^the (?:\w+ ){1,3}(?:, )?please (?:[.?] )?$/

const SHORTEST_REQUEST_WORDS = 3

export const isAside = (words: string): boolean => ASIDE.test(words)

export const withoutAside = (words: string): string => withoutCourtesy(after(ASIDE, words))

const clausesOf = (words: string): string[] => words.split(/(?<= )(?:,|and|so) /)

export const startsNewTask = (words: string): boolean =>
  clausesOf(words).some((clause) => NEW_TASK.test(after(WISH, clause)))

export const startsErrand = (words: string): boolean =>
  ERRAND.test(after(WISH, words)) && !SAME_ERRAND.test(after(WISH, words)) && isRequest(words)

/** Whether it is a whole request or question, rather than a fragment or a remark. */
export function isRequest(words: string): boolean {
  if (listOf(words).length < SHORTEST_REQUEST_WORDS || ADDITION.test(words)) return false
  return (
    DESIRE.test(words) || clausesOf(words).some((clause) => [WISH, ORDER, QUESTION].some((start) => start.test(clause)))
  )
}

/** Whether it asks for a fact, and for nothing to be done. */
export function asksForFacts(words: string): boolean {
  if (SECOND_ORDER.test(words) || NEW_VALUE.test(words) || OTHER_OPTION.test(words)) return false
  if (TELL_ME.test(words)) return true
  if (listOf(words).length < SHORTEST_REQUEST_WORDS) return DETAIL.test(words) && DESIRE.test(words)
  const isQuestion = QUESTION.test(words) || (words.endsWith('? ') && (DECLARED.test(words) || DETAIL.test(words)))
  if (isQuestion && !SUGGESTION.test(words)) return true
  return (
    FETCH.test(after(WISH, words)) &&
    DETAIL.test(words) &&
    isRequest(words) &&
    !AMENDMENT.test(words) &&
    !GIVES_DETAIL.test(words)
  )
}
