// How people wave a working agent on: often after interrupting it, so with an apology, or with news that the way is clear.
import { containing, listOf, oneOf, startingWith } from '../words.ts'
import { afterAssent, withoutCourtesy } from './assent.ts'
import { CORRECTION, LIMIT, NEW_VALUE, SOLVED, WORRY } from './objections.ts'
import { type Plan, stemsOf } from './plan.ts'
import { agreesInOtherLanguage } from './yes-words.ts'

const THE_PLAN = oneOf(`
  (?:all|both|each) of (?:it|them|those|these|that), (?:it|them) all, it, that, this, them, those, these, all, both, everything,
  (?:the|your|that|this|those|these) (?:proposed |suggested |whole )?(?:plan|work|task|job|implementation|changes?|fix(?:es)?|edits?|approach|suggestions?|recommendations?|proposal|steps?|next steps?),
  what you (?:were doing|are doing|proposed|suggested|recommend|think is best|need to), what youre doing, your thing`)
const LET = oneOf(`
  lets(?: just)?, let us, (?:you|u|we) (?:can|may)(?: just| now)?, feel free to, (?:youre|you are) (?:free|clear|good|allowed) to, i (?:allow|want|authori[sz]e) you to,
  (?:its |it is )?(?:ok|okay|fine|safe) to, i said, just, go ahead and, (?:can|could) you(?: please)?(?= (?:continue|proceed|resume|carry on|keep going) )`)
const MANNER = oneOf(`
  please, pls, plz, now, then, again, anyways?, for me, your way, as (?:planned|before|proposed|suggested|discussed|you (?:were|see fit|suggested|proposed)),
  (?:from )?where (?:you|we) (?:left off|were|stopped), (?:till|until|to) (?:the end|(?:youre |you are |its )?(?:done|finished)|completion), all the way, without (?:asking|stopping)`)

const RESUMES = `
  contin[a-z]{1,3}, con[tinu]{3,5}e, cont, procee?de?, resume, carry on, go on, go ahead, keep (?:on )?(?:going|working|at it), keep it (?:up|going|coming), move (?:forward|ahead),
  press on, go forward, get (?:going|started|to it|back to (?:it|work)), pick (?:it )?up, (?:dont|do not) stop, onwards?, go(?: go)*(?: for it)?, (?:start|begin)(?! again ), finish(?: up)?`
/** These say "do what you said", whatever that was. */
const CARRIES_OUT = `
  do, go with, implement(?:ing)?, apply, execute, finish, complete, start(?! \\w+ again )(?: on| with)?, make(?= (?:the|those|these|that|this) (?:changes?|edits?|fix))`
const GO_ON = new RegExp(
  `^(?:${LET} )?(?:${oneOf(RESUMES)}(?: (?:working|implementing|coding|building))?(?: (?:with |on )?${THE_PLAN})?|${oneOf(CARRIES_OUT)} ${THE_PLAN}|implement|apply|execute|give (?:it|that) a (?:try|go|shot)|try (?:it|that)(?: out)?(?! again ))(?: ${MANNER})* $`,
)
/** "Continue the review" and "resume testing" name what was going on. "Continue with pnpm" makes a choice. */
const GOES_ON_WITH = new RegExp(
  `^(?:${LET} )?(?:continue|resume) (?:(?:the|your|our) [a-z]+|[a-z]+ing)(?: ${MANNER})* $`,
)
/** After a yes, this names what a coding agent has offered. Alone, "fix it" may be a complaint about the plan. */
const MENDS = new RegExp(`^(?:${LET} )?fix(?: ${THE_PLAN})?(?: ${MANNER})* $`)
const APPROVES = new RegExp(
  `^${oneOf(`
    (?:(?:that|this|it|all|everything|(?:the )?plan|(?:the )?changes?|(?:the )?diff) )?(?:looks?|sounds?|seems?|is) (?:all )?(?:good|fine|great|ok|okay|reasonable|sensible|solid)(?: enough)?(?: to me)?(?: for now| so far| now)?,
    (?:that |this |it )?makes sense(?: to me)?, good (?:enough(?: for now)?|to go), (?:youre|you are|were|we are) good(?: to go)?, (?:you have|youve got) (?:my )?(?:permission|approval|blessing|the go[ -]ahead),
    (?:permission|access) granted, (?:plan )?(?:approved|accepted), green light, (?:good|great|nice) (?:call|catch|work|find|thinking), love it, (?:sounds|seems) fair, yea, ya, yas, yess, yeh, okie, oki, okk, go go`)} $`,
)

const DEED = oneOf(`
  fixed, restarted, rebooted, started, installed, reinstalled, added, set up, configured, enabled, granted, approved, authori[sz]ed, refreshed, renewed, reconnected, unlocked,
  resolved, reviewed, checked, verified, tested, topped up`)
const THE_INTERRUPTION = '(?:the |my |that )?(?:interrupt(?:ion|ing)?|delay|wait|noise|confusion|that)(?: you)?'
/** Remarks that explain a halt. They let nothing go by themselves. */
const EXPLAINS = new RegExp(
  `^${oneOf(`
    (?:(?:im )?sorry|apologies)(?: (?:for|about|to) ${THE_INTERRUPTION})?, oops, whoops, my (?:bad|mistake|fault), false alarm, never ?mind(?: that| me)?, nvm, (?:ignore|disregard) (?:me|my (?:last message|interruption)),
    (?:i )?(?:accidentally |just )?(?:mis+-?typed|mis+-?clicked|fat[ -]?fingered(?: it)?|interrupted(?: you)?|(?:stopped|cancell?ed|rejected|denied) (?:you|it|that)(?= by )|(?:hit|pressed|clicked) (?:esc|escape|enter|stop|cancel|ctrl[ -]c|the wrong (?:key|button)))(?: by (?:accident|mistake)| accidentally)?,
    (?:i )?accidentally (?:stopped|cancell?ed|rejected|denied)(?: you| it| that)?, (?:i )?(?:didnt|did not) mean to (?:interrupt|stop|cancel|reject|deny)(?: you| it| that)?,
    (?:that was )?(?:an accident|a misclick|accidental), misclick, wrong (?:key|button|window|chat),
    (?:(?:it )?(?:looks|seems) like |i think )?(?:you|it) (?:got |were |was |are |seem )?(?:stuck|interrupted|cut off|stopped|disconnected|rate[ -]limited|froze|hung|stalled|timed out),
    (?:my |the )?(?:internet|network|connection|wifi|laptop|terminal|session) (?:dropped|died|crashed|went down|was down|froze), (?:im|i am|were|we are) back,
    (?:im |i am |i |ive |i have )?(?:just |now )?(?:logged|signed) (?:back )?in(?: now| again)?, (?:i |ive |i have )(?:just )?(?:re-?)?(?:authenticated|connected|granted access), done, fixed, ready,
    (?:you were|youre|you are) right, got it, understood, i see, (?:ping|tell|notify) me when (?:youre |you are |its )?(?:done|finished), let me know (?:when (?:youre |you are |its )?(?:done|finished)|if you (?:need (?:anything|me|help)|get stuck)), i trust you, no (?:rush|worries), (?:im|i am) ready`)} $`,
)
/** Says that what was in the way is gone. The subject is free, so it is checked for objections. */
const CLEARED =
  /^((?:\S+ ){0,3})(?:(?:is|are|its|should be) (?:now )?(?:fixed|working|back(?: up| online)?|up|running|restored|resolved|(?:better|fine|ok|good)(?= now ))|(?:works|should work)(?= now | again ))(?: now| again)? $/
/** Says that the person has done what the agent was waiting for. */
const DID_THEIR_PART = new RegExp(
  `^(?:(?:(?:i|ive|i have|we|weve) )?(?:just |already |now )?${DEED} (?:\\S+ ){0,6}|(?:\\S+ ){1,4}(?:(?:is|are|was|has been|have been) )(?:now )?(?:${DEED}|done|ready) (?:now )?)$`,
)
const CHOOSES = containing(
  'one, ones, other, version, option, second, third, last, new, old, another, different, evening, morning',
)

/** Unlike "use", "make" and "remove", these carry work forward and don't reshape it. */
const FURTHER_WORK = startingWith(
  `(?:${LET} )?(?:commit|push|merge|open|create|implement|build|write|add|update|fix|run|test|investigate|check|document|start (?:implementing|building|writing))`,
)
/** A bare "ok" may only acknowledge, and "yes and…" adds to the plan. */
const FIRM_YES = /^(?:yes|yeah|yea|yep|yup|sure) (?:[,.] )?(?:please (?:, )?)?/
const ADDS_TO_PLAN = containing(
  'also, too, as well, to (?:it|that|this), (?:it|that|this|them) (?!please |now |and |[,.] |$)\\S+, if, when, once, after, with, using',
)
const LONGEST_ORDER_WORDS = 10

const CLAUSE_BREAK = /(?<= )(?:[,.]|and|so) /
/** Where a clause has lost its comma: "sorry continue", "looks good go ahead". */
const LAST_ORDER = / (?=(?:please |lets |you can )?(?:continue|proceed|resume|carry on|keep going|go ahead|go on) )/
const RUN_ON_YES = startingWith('ok, okay, sure, yea, alright')
const SMALL_WORDS = /^(?:it|that|them|please|now)$/
const BEFORE_ORDER = startingWith('(?:go ahead and|lets|please|just|you can)')

type Clause = 'go on' | 'yes' | 'repeat' | 'remark' | 'courtesy' | 'other'

/** Whether a message says to go on, and nothing else but what explains a halt. Every clause must be accounted for. */
export function isGoAhead(plan: Plan, message: string): boolean {
  if (agreesInOtherLanguage(message)) return true
  const asksPolitely = /^(?:can|could) you [^,.?]+\? $/.test(message)
  const kinds = new Set<Clause>()
  for (const clause of (asksPolitely ? message.slice(0, -2) : message).split(CLAUSE_BREAK)) {
    for (const kind of readRunOn(plan, clause)) kinds.add(kind)
    if (kinds.has('other')) return false
  }
  // "Ok, it works now" and "ok, never mind" have a yes too, so a remark needs the order itself.
  return kinds.has('go on') || (kinds.has('yes') && !kinds.has('remark'))
}

/**
 * "Yes, open a pull request": a yes, and one order that the agent gets in its next turn. That order may have been meant
 * to come first, so this holds only where the action stays in the workspace and can be done again.
 */
export function agreesAndOrders(plan: Plan, message: string): boolean {
  const yes = FIRM_YES.exec(message)?.[0]
  if (yes === undefined || !plan.isContained) return false
  const order = message.slice(yes.length).replace(/(?:[,.] |please |thanks )+$/, '')
  const words = listOf(order)
  if (!FURTHER_WORK.test(order) || /[,.?] /.test(order) || words.length > LONGEST_ORDER_WORDS) return false
  // With some of the plan's words and some of its own, it is another version of the plan.
  const shared = stemsOf(words).map((stem) => plan.stems.has(stem))
  const varies = shared.includes(true) && shared.includes(false)
  return (
    !varies &&
    !objects(order) &&
    ![CHOOSES, ADDS_TO_PLAN, NEW_VALUE].some((signs) => signs.test(order.replace(' a new ', ' a ')))
  )
}

function readRunOn(plan: Plan, clause: string): Clause[] {
  const whole = readClause(plan, clause)
  const at = whole === 'other' ? clause.search(LAST_ORDER) + 1 : 0
  return at === 0 ? [whole] : [clause.slice(0, at), clause.slice(at)].map((part) => readClause(plan, part))
}

function readClause(plan: Plan, clause: string): Clause {
  const plain = withoutCourtesy(clause)
  if (plain === '') return 'courtesy'
  if (explains(plain)) return 'remark'
  if (goesOn(plain)) return 'go on'
  if (APPROVES.test(plain)) return 'yes'
  const rest = afterAssent(plain).replace(RUN_ON_YES, '')
  const yes = plain.slice(0, plain.length - rest.length)
  if (objects(yes)) return 'other'
  if (goesOn(rest)) return 'go on'
  if (rest === '' || APPROVES.test(rest)) return 'yes'
  if (!repeatsPlan(plan, rest)) return 'other'
  return yes === '' ? 'repeat' : 'yes'
}

const goesOn = (words: string): boolean =>
  GO_ON.test(words) || (GOES_ON_WITH.test(words) && !objects(words) && !CHOOSES.test(words))

const objects = (words: string): boolean => [CORRECTION, LIMIT, WORRY, SOLVED].some((signs) => signs.test(words))

function explains(words: string): boolean {
  const subject = CLEARED.exec(words)?.[1]
  if (subject !== undefined) return !objects(subject) && !CHOOSES.test(subject)
  if (DID_THEIR_PART.test(words) && !words.includes('?')) return !objects(words) && !CHOOSES.test(words)
  return EXPLAINS.test(words) || EXPLAINS.test(words.replace(/^(?:sorry|oops) /, ''))
}

/** "Yes, delete it", to a plan to delete. It may name no part of the plan, which could mean only that part. */
function repeatsPlan(plan: Plan, order: string): boolean {
  if (MENDS.test(order)) return true
  const words = listOf(order.replace(BEFORE_ORDER, '')).filter((word) => !SMALL_WORDS.test(word))
  return words.length === 1 && plan.verb !== undefined && stemsOf(words)[0] === plan.verb && !order.includes('?')
}
