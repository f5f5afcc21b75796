import { containing, oneOf, startingWith } from '../words.ts'

/** What people call an assistant. Any other name is known by where it stands. */
const ADDRESSEE = 'ai, bot, agent, assistant, computer, alexa, siri, google, cortana, olly, claude, chatgpt, copilot'

const SPEAKING = oneOf('talk(?:ing)?, speak(?:ing)?, say(?:ing)?, respond(?:ing)?, answer(?:ing)?, reply(?:ing)?')
const A_MOMENT = oneOf('secs?, seconds?, moment, mins?, minute, mo, tick')

/** The frames that make a verb a request. "I will stop" and "did it stop" have none. */
export const REQUEST = `
  (?:can|could|would|will) (?:you|u|we)(?: mind)?, (?:i|we) (?:really |just )?(?:want|need|would like|like|wish)(?: for)?(?: you)?(?: to)?,
  id (?:like|prefer|rather)(?: for| that| if)?(?: you)?(?: to)?, i would (?:prefer|rather|appreciate it)(?: that| if)?(?: you)?,
  (?:im|i am) (?:asking|telling) you to, i (?:said|told you to), you (?:can|may|should|must|need to|have to|better),
  we (?:should|must|can|have to), (?:its |it is )?time to, go ahead and, do me a favou?r and, lets, let us, please, pls, plz, kindly`

export const LEAD_IN = startingWith(`${REQUEST}, ${ADDRESSEE}, how (?:do|can) i (?:make you|get you to),
  on second thoughts?, you know what, i think, i guess, my bad, my god, thank you, thanks, for gods sake, right now,
  just, now, actually, no+, nope, nah, oh, ah, uh, um+, hmm?, ugh, argh, oops, whoops, whoa, woah, hey, hi, yo, ok, okay, alright, well,
  so, yeah, sorry, omg, wtf, god, shit, fuck(?:ing)?, damn(?:it)?, dude, man, seriously, really, quick(?:ly)?, immediately, emergency, maybe`)

/** Verbs that stop the work, unless they have an object of their own. */
export const STOP_VERB = startingWith(`
  stopp?, stahp, stpo, sotp, cancell?, cancle, abort, halt, quit, cease(?: and desist)?, desist, discontinue, terminate, abandon, interrupt, suspend,
  never ?mind, nevermid, nvm, nm, disregard, belay, refrain, stand down, back off, break off, call (?:it |that |this )?off,
  shut (?:the \\w+ |it |yourself )?(?:up|down|off), shutup, (?:switch|turn|power) (?:yourself )?(?:off|down)(?= (?:[,.?] |please |now |$)),
  put (?:a stop|an end) to, knock it off, cut it(?: out)?, cut that out, give it a rest, zip it, shush, hush, sh+, stfu,
  (?:be |keep |stay )?(?:quiet|silent), silence, mute(?= (?:[,.?] |yourself |please |now |$)), (?:thats |that is |ive heard |ive had )?enough(?! (?:to|for (?!now))),
  that (?:will|would) be all, thatll be all, no more ${SPEAKING}, say no more, no need to (?:continue|finish|go on|do),
  (?:forget|scratch|scrap|drop|ditch|nix|strike|axe)(?: about)?(?= (?:it|that|this) ),
  (?:forget|scratch|scrap|ignore|kill|end|destroy|exit|retract|withdraw|rescind|revoke|void|negate|nullify)(?: about)?(?= (?:(?:the|my|that|this|your) )?(?:last|previous|prior|current|present|what|everything|process|task|job|action|command|request|operation|i (?:said|asked)) ),
  (?:kill|end)(?= (?:it|that|this) ), ignore(?= (?:that|me) ), i take (?:that|it) back,
  (?:dont|do not) (?:bother|continue|proceed|go on|go ahead|go (?:any )?further|go through with|carry (?:on|out)|keep going|finish|complete|do(?= (?:it|that|this|what|anything) )|${SPEAKING}),
  i (?:dont|do not|no longer) (?:want|need) you(?: to)? (?:do|doing|continue|finish|${SPEAKING}), 🛑, ⛔, ⏹`)

export const WAIT_VERB = startingWith(`
  wait(?: up)?, wiat, pause, hold (?:on|up|off|it|that thought|your horses), hang on, not so fast, ✋, ⏸,
  (?:(?:give me|gimme|hold) )?(?:a|one|1) ${A_MOMENT}(?= (?:[,.] |please |$))`)

/** It stops the work, and the agent has more to do. */
export const UNDO_VERB = startingWith('undo')

/** Words after the verb that name nothing but the work in hand. "My order" and "when it fails" are not among them. */
export const THE_WORK = startingWith(`${ADDRESSEE}, ${SPEAKING}, ${A_MOMENT},
  (?:what(?:ever)?|everything|anything|that|which) (?:it is )?(?:that )?(?:youre|you are|you were|you|i|ive|i have|i was|im|were|we are),
  (?:youre|you are|you were|you have|youve)(?= (?:currently |just )?(?:doing|working|running|started)),
  i (?:just )?(?:said|asked|gave|made|sent|requested|told), (?:asked|told|asking) (?:you|of you)(?: to do)?, gave you, to (?:me|do),
  in progress, at once, right (?:now|away|there|here), thank you, going on, carrying out, for a (?:bit|while), any ?more, any (?:further|longer),
  it, that, this, these, those, everything, anything, all, the, my, your, a, one, 1, of, on, with, about, for, from, me, yourself, there, here,
  last, latest, previous, prior, earlier, recent, most, current, currently, present, ongoing, active, pending, whole, entire, further,
  actions?, tasks?, commands?, requests?, process(?:es)?, jobs?, operations?, program, procedure, function, activity, activities, input, instructions?,
  query, question, response, sentence, statement, thing, stuff, work, execution, mission, turn, step, attempt, noise, chatter,
  doing, working, running, going, processing, executing, performing, generating, thinking, typing, writing, trying, continuing, proceeding,
  rambling, babbling, said, asked, requested, started, just, now, please, pls, plz, thanks, immediately, already, asap, altogether, completely,
  entirely, again, yet, then, ok, okay, lol, dude, man, damn(?:it)?, dammit, fucking, ffs`)

/** Reasons that come with a stop and tell the agent nothing more. */
export const REASON = startingWith(`
  (?:because |since |as )?(?:i|ive|i have|we) (?:just )?changed? (?:my|our) minds?(?: about (?:it|that|this))?, change of plans?, my (?:mistake|fault),
  i (?:made a mistake|misspoke|was wrong|got it|found it|figured it out|fixed it|solved it|already know|know the answer|didnt mean (?:it|that|to)),
  i (?:actually |really )?(?:dont|do not|no longer) (?:need|want) (?:it|that|this|to know|to hear (?:it|that|this|any ?more))(?: done)?(?: any ?more| now| after all)?,
  (?:its|it is|thats|that is) (?:not|no longer) (?:needed|necessary|important), (?:thats|that is) (?:all|it), (?:its|it is) (?:fine|ok|okay),
  (?:im|i am|were|we are) done, (?:ill|i will) do it myself, let me think, no need, not now, not yet, i mean it, (?:will|would|can|could) you`)

/** Work that an agent does itself. It may also be running elsewhere, so the agent must hear that it should stop. */
export const NAMED_WORK = new RegExp(
  `^(?:${oneOf('deploy(?:ment)?, build, migration, rollout, upload, download, install(?:ation)?, script, search, tests?, run, merge, push, deletion')} (?:[,.?] |now |please |and |$)|` +
    `${oneOf('deleting, removing, dropping, sending, emailing, deploying, pushing, committing, merging, editing, changing, touching, rewriting, overwriting, refactoring, installing, uploading, downloading, searching, building, migrating')} )`,
)

/** How a new instruction or an objection starts, also where no comma comes before it. */
export const INSTRUCTION = startingWith(`
  use, try, do(?! (?:you|i|we|they) ), make, send, go, run, change, switch, put, start, restart, redo, add, remove, delete, keep, leave, take, write,
  book, deploy, email, call, check, show, tell, give, set, move, skip, fix, revert, open, read, look, find, search, ask, include, explain, list,
  dont, do not, not, only, instead, rather, first, wrong, i meant?, it should, thats (?:the )?(?:wrong|not), that is (?:the )?(?:wrong|not)`)

export const OBJECTION = containing(
  'wrong, instead, mistake, not (?:that|this|the|what|there), meant, thats not, thats prod(?:uction)?',
)

/** "If it fails, stop" and "stop, but only after the tests" are orders for later. */
export const CONDITION = containing('if, when(?:ever)?, once, after(?:wards)?, until, till, unless, then, otherwise')

/** "Don't stop", "no need to wait" */
export const REFUSED_STOP = containing(
  '(?:dont|do not|never|not|cant|cannot|wont|no need to) (?:stop|cancel|abort|wait|pause|quit|halt)',
)

/** What follows a stop that its author takes back, or that was never one. */
export const CARRY_ON = startingWith(
  'carry on, continue, keep going, go on, go ahead, proceed, (?:dont|do not) stop, jk, kidding',
)

/** A short message with one of these may be a stop in words that the grammar doesn't have. */
export const STOP_LIKE = containing(`
  stop, cancel, abort, halt, quit, kill, terminate, pause, wait, hold, enough, forget, never ?mind, nvm, drop it, leave it, dont, do not,
  changed my mind, give up, no more, no longer, thats all`)
