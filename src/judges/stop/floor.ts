// How people take the floor from a working agent without any word for stopping.
import { oneOf, startingWith } from '../words.ts'

const THIS = '(?:it|that|this)'
const I_WILL = '(?:ill|i will|let me|lemme|im (?:going to|gonna)|i am going to)(?: just)?'
const LETS = '(?:lets|let us|(?:can|could|shall) we|we (?:should|need to|have to)|i (?:want|need) to)(?: just| first)?'
const DO_NOT = '(?:dont|do not|lets not)'
const FOR_NOW = '(?:(?:just )?yet|for (?:now|the moment|today|tonight)|right now)'
const ENDS = '(?= (?:[,.?] |please |thanks |and |$))'

const ACT = oneOf(`
  do, change, touch, edit, modify, write, implement, code, run, execute, commit, push, merge, deploy, apply, delete, fix, build, start, begin, send, act, make`)
const ANYTHING =
  '(?:anything|any (?:more |further |other )?(?:code )?(?:changes?|edits?|code|files?|commands?))(?: else| more| further)?'

const TAKING_OVER = `
  ${I_WILL} take (?:(?:${THIS}|things|over) from here|(?:${THIS} )?over), (?:i can|ive|i) (?:take|handle|got) ${THIS} from here, (?:im|i am) taking over,
  (?:${I_WILL}|i can) (?:\\w+ ){1,4}(?:myself|manually|by hand|on my own), ${I_WILL} (?:handle|take care of|deal with|finish) (?:${THIS}|the rest)(?: from here)?,
  ${I_WILL} do the rest, let me do ${THIS},
  leave (?:${THIS}|the rest) (?:to|with) me, hands off`

const WITHHOLDING = `
  ${DO_NOT} ${ACT}(?: or ${ACT})? ${ANYTHING}(?: ${FOR_NOW})?, do nothing(?: else| more)?(?: ${FOR_NOW})?,
  no (?:more|further) (?:changes|edits|code|coding|commands|commits|work)(?: ${FOR_NOW})?, no (?:code )?(?:changes|edits|code|coding) yet,
  ${I_WILL} (?:tell you|let you know) (?:what to do(?: next)?|whats next|how to (?:proceed|continue)|when to (?:continue|proceed|start|go on|resume)),
  (?:wait (?:for|on)|await) (?:my|further|more) (?:next )?(?:instructions?|input|go(?:[ -]ahead)?|ok|approval|signal|command|message|confirmation|feedback|word),
  wait (?:until|till|til) i (?:say|tell you)(?: so| to)?, stand ?by, sit tight, slow down, time out(?= please)`

const TALKING_FIRST = `
  ${LETS} (?:discuss|talk|chat|think|plan|brainstorm)(?: about| through)?(?: ${THIS})?(?: through| over| out)?(?: (?:a bit|some|a little))?(?: more)?(?: first| before (?:\\w+ ){0,4}\\w+),
  ${LETS} (?:(?:discuss|rethink|reconsider)(?: ${THIS})?|talk(?: about ${THIS}| ${THIS} (?:through|over))|regroup), (?:take a )?step back,
  (?:let me|lemme) (?:think|check|look|review|read|test|try|see|verify|explain|clarify)(?: (?:about|at))?(?: ${THIS}| something)? (?:first|for a (?:sec|second|moment|minute|bit))`

const CALLING_IT_A_DAY = `
  call it (?:a day|a night|quits|here), take a (?:break|pause), (?:leave|park|shelve|table|skip) ${THIS} (?:here|there|for (?:now|today|later)), leave ${THIS} (?:alone|be),
  (?:(?:thats )?enough|thats (?:it|all)|(?:were|we are|im|i am) done|done) for (?:now|today|tonight|the day)`

/** "Don't push!" and "don't start coding yet" forbid one thing, so the agent may go on with the rest. */
export const FORBIDS = new RegExp(
  `^${DO_NOT} ${ACT}(?:(?: ${THIS})? (?:[,.] |please )*$|(?: (?:${THIS}|\\w+ing|the \\w+))? ${FOR_NOW}${ENDS})`,
)

/** Each must fill its clause: "let's discuss the schema" and "don't change anything in src" are instructions. */
export const TAKES_FLOOR = startingWith(
  `${oneOf([TAKING_OVER, WITHHOLDING, TALKING_FIRST, CALLING_IT_A_DAY].join(', '))}${ENDS}`,
)
