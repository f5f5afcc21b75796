import { containing, startingWith } from '../words.ts'

export const REFUSAL = startingWith(
  'no(?! (?:problems?|issues?|objections?|changes?) ), nope, nah, not, dont, do not, wrong, but',
)

/** "I'm good, thanks" and "I got it" are how people politely decline. */
export const DECLINING =
  /^(?:(?:im|i am) (?:good|fine|ok|okay)|(?:(?:its|thats) (?:fine|ok|okay) , )?i got (?:it|this)) (?:[,.] |thanks |$)/

/** The trouble is gone, so the plan may be needless. */
export const SOLVED = /(?:now (?:it|that) works|(?:works|working) now) (?:[,.] |thanks )*$/

/** A frown, which the words of a yes don't show. */
export const FROWN = /(?<!\S):-?[(/|\\](?!\S)/

/** Words that correct or put off. */
export const CORRECTION = containing(`
  nope, nah, never, dont, do not, instead, actually, sorry, oops, whoops, wrong, incorrect, mistake, typo, meant?, chang(?:e|ed|ing), switch, swap, replace, modify,
  correction, second thoughts?, make (?:it(?! so )|that|this|them), wait(?! time), hold (?:on|off|up), hang on, stop, cancel, abort, scratch, forget, forgot, nvm, nevermind,
  (?:a|one|1) (?:sec|second|moment|minute), skip, before, first(?! (?:of|class|time) ), yet, unless, as long as, provided,
  mention, postpone, reschedule, push (?:\\w+ )?back, (?:go|do|come|start|send|something|anything) later, after (?:the|my|our|lunch|dinner|work), running late, pay (?:by|with|in|cash), hm+, uh, um+, er, 👎, ❌, 🛑`)

/** Words that deny or limit. They correct the plan, unless they are inside another errand: "a hotel, but not a dear one". */
export const LIMIT = containing(`
  no(?! (?:problems?|issues?|objections?|changes?) ), (?<!why |or )not, doesnt, isnt, arent, wasnt, didnt, wont, cant, cannot, shouldnt, wouldnt, havent, hasnt,
  but, however, though, although, except, only, rather, without, make sure, should be(?! (?:fine|good|ok|okay) ), supposed, myself`)

/** Words of somebody who fears what the action will do. */
export const WORRY = containing(`
  (?:are )?(?:you|we) (?:\\w+ )?(?:sure|certain), safe(?:ly)?, unsafe, risky?, danger(?:ous)?, careful, worr(?:y|ied), afraid, concerned, nervous, wise,
  back(?:ed)? ?ups?, get (?:\\w+ ){1,2}back, undo(?:ne)?, (?:ir)?reversible, revert, roll ?back, restore, recover, permanent(?:ly)?, lose, lost, break(?:s|ing)? (?:the|anything|something|our|my),
  broken, overwrit\\w+, wipe[sd]?, delet\\w+, affect\\w*, prod, production, staging, downtime, confidential, sensitive, secrets?, (?:we|you) allowed, approval,
  what if, what happens, (?:is|was|are) (?:it|that|this|those|these) the (?:right|correct|final), the old, (?:is|was) (?:it|that|this) the (?:latest|newest|current), did you, have you,
  (?:is|are) the (?:\\w+ ){1,3}(?:right|correct|up to date)`)

/** Unlike "ok, who gets it?" and "ok, are users online?", no answer to these would have changed the yes. */
export const ASKS_ABOUT_PROGRESS = containing(
  'how (?:long|soon|much|far), when, take long, address, phone, number, contact, cost, price',
)

const OTHER_CHOICE = `different, alternatives?, another, else, better, earlier, later, sooner, shorter, longer, cheaper, closer, nearer, bigger, larger, smaller,
  newer, older, nicer, quieter, faster`

/** A question with one of these puts forward something else: "ok, is Friday free?" */
export const OTHER_OPTION = containing(
  `${OTHER_CHOICE}, (?:mon|tues|wednes|thurs|fri|satur|sun)day, tomorrow, tonight, \\d\\S* ?[ap]m, more people, the right, to add, you including`,
)

/** Words that add to the plan, or ask for another of the same. */
export const AMENDMENT = containing(`
  add, attach(?:ed)?, plus, includ(?:e|ing), cc, bcc, use, using, exclude, keep, leave out, rename, move, again, prefer, too, as well, ${OTHER_CHOICE}`)

/** "For three", "at 8" */
export const NEW_VALUE = containing('(?:for|at|to|on|until|from) (?:the )?(?:\\d\\S*|two|three|four|five|six)')

/** Words that point back at the plan. The "this" of "this weekend" and the "it" of "is it raining" don't. */
export const POINTER = containing(`
  (?<!what time is |what day is )its?(?! (?:going to |gonna |be |is |would be |has )?(?:rain|snow|sunny|cold|hot|warm|possible|time (?:to|for)|been a|(?:nice|great|fun|good) (?:to|if)|(?:a|my) \\w* ?(?:day|night|weekend))\\w*), them, those, these, him, her, his, she, he, they, their,
  same, in there, (?:what|how) about the(?! weather ), (?:the|that|this|which)(?: \\w+){0,2} ones?(?! way), this(?! (?:week|weekend|month|year|morning|afternoon|evening|coming|area|city|town|\\w+day) ),
  that(?= (?:[,.?] |$)), (?:is|does|will|would|was|do|did|about|with|to|for|of|send|use) that(?! (?:day|date|area|city|time) )`)

/** An order about the plan, wherever it stands: "…and do it tomorrow". */
export const ORDER_ON_PLAN =
  /(?:^|[,.?] |and |please |then )(?:do|send|email|run|move|put|leave|book|push|post) (?:it|that|this|them) /
