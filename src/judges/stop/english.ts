// Written with the stops of CLINC150 (Larson et al., 2019; CC BY 3.0) and HWU64 (Liu et al., 2019; CC BY 4.0) in view.
import { oneOf, startingWith } from '../words.ts'

/** What people call an assistant. Any other name is known by where it stands. */
const ADDRESSEE = 'ai, bot, agent, assistant, computer, alexa, siri, google, cortana, olly, claude, chatgpt, copilot'

export const SPEAKING = oneOf(
  'talk(?:ing)?, speak(?:ing)?, say(?:ing)?, respond(?:ing)?, answer(?:ing)?, reply(?:ing)?',
)
const THE_REQUEST = `(?:(?:the|my|that|this|your) )?${oneOf(`
  last, latest, previous, prior, current, present, running, ongoing, what(?:ever)?, everything, process, task, job, action, command, request, operation, i (?:just |ever )?(?:said|asked)`)}`
export const A_MOMENT = oneOf('secs?, seconds?, moment, mins?, minute, mo, tick')
export const A_WHILE = `(?:a (?:little )?(?:bit|while)|a little|(?:a few|a couple(?: of)?) (?:sec|second|moment|min|minute)s)`
const THIS = '(?:it|that|this)'

/** The frames that make a verb a request. "I will stop" and "did it stop" have none. */
export const REQUEST = `
  (?:can|could|would|will) (?:you|u|we), (?:i|we) (?:really |just )?(?:want|need|would like|like|wish)(?: for)?(?: you)?(?: to)?,
  id (?:like|prefer|rather)(?: for| that| if)?(?: you)?(?: to)?, i would (?:prefer|rather|appreciate it)(?: that| if)?(?: you)?,
  (?:im|i am) (?:asking|telling|ordering|begging) you to, i (?:command|order|ask|beg|demand|request|insist)(?: that)?(?: you)?(?: to)?,
  (?:is it|would it be) possible (?:for you )?to, (?:ive|i have|i) decided to, why dont you, you (?:ought|are) to, i (?:said|told you to), you (?:can|may|should|must|need to|have to|better),
  we (?:should|must|can|have to), (?:its |it is )?time to, go ahead and, do me a favou?r and, lets, let us, please, pls, plz, kindly`

export const LEAD_IN = startingWith(`${REQUEST}, ${ADDRESSEE}, how (?:do|can) i (?:make you|get you to),
  on second thoughts?, you know what, i think, i guess, my bad, my god, yikes, ffs, omfg, nono(?:no)*, for now, thank you, thanks, for (?:gods|heavens|goodness|fucks) sake, for the love of god, right now,
  just, now, actually, no+, nope, nah, oh, ah, uh, um+, hmm?, ugh, argh, oops, whoops, whoa, woah, hey, hi, yo, ok, okay, alright, well,
  so, yeah, sorry, omg, wtf, god, shit, fuck(?:ing)?, damn(?:it)?, dude, bro, mate, jesus, man, seriously, really, quick(?:ly)?, immediately, emergency, maybe`)

/** Verbs that stop the work, unless they have an object of their own. */
export const STOP_VERB = startingWith(`
  stopp?, s t o p, make (?:it|this|that) stop, (?:this|that|it) (?:has to|needs to|must) (?:stop|be stopped), (?:this|that) (?:to (?:stop|end)|(?:to be )?stopped), mind (?:stopping|cancell?ing|being quiet),
  (?:exit|shut it)(?= (?:[,.] |please |now |$)), ctrl[ -]c, stahp, stpo, sotp, (?:back|cancel) out(?: of)?(?= (?:${THIS} |[,.] |$)), cancell?, cancle, abort, halt, quit, cease(?: and desist)?, desist, discontinue, terminate, kill(?= [a-z]), abandon, interrupt, suspend, give up, bail(?: out)?, pull the plug,
  never ?mind, nevermid, nvm(?! (?:use|install|ls|alias) ), nm, disregard, belay, refrain, stand down, back off, break off, call (?:it |that |this )?off,
  shut your (?:mouth|trap), (?:(?:dont|do not) say|not) another word, end (?:the|this|our) (?:conversation|chat),
  shut (?:the \\w+ |it |yourself )?(?:up|down|off), shutup, (?:switch|turn|power) (?:yourself )?(?:off|down)(?= (?:[,.?] |please |now |$)),
  put (?:a stop|an end) to, knock it off, cut it(?: out)?, cut that out, give it a rest, zip it, shush, hush, sh+, stfu,
  (?:be |keep |stay )?(?:quiet|silent), silence, mute(?= (?:[,.?] |yourself |please |now |$)), (?:thats |that is |ive heard |ive had )?(?:quite )?enough(?! (?:to|for (?!now))),
  that (?:will|would) be all, thatll be all, no more ${SPEAKING}, say no more, no need to (?:continue|finish|go on|do|answer|respond|bother), (?:lets|let us) not(?: do)?(?= (?:it|that|this|[,.]) |$),
  (?:you (?:dont|do not|no longer) (?:need|have) to|theres no need to) (?:continue|finish|go on|do|answer|${SPEAKING}), (?:leave|skip) it(?= (?:[,.] |$)),
  (?:leave me alone|go away|quiet down|pipe down),
  (?:forget|scratch|scrap|drop|ditch|nix|strike|axe)(?: about)?(?= (?:it|that|this) ),
  (?:forget|scratch|scrap|ignore|end|destroy|exit|drop|ditch|dismiss|discard|retract|withdraw|rescind|revoke|void|negate|nullify|take back)(?: about)?(?= ${THE_REQUEST} ),
  (?:delete|erase|remove|clear)(?= (?:(?:the|my|that) (?:last|previous) (?:command|request)|that command) ),
  (?:end|negate)(?= ${THIS} ), ignore(?= (?:that|me) ), i take (?:that|it) back, take that back, (?:dont|do not)(?= (?:[.] |please [.] |please $|$)),
  (?:dont|do not) (?:bother|continue|proceed|go on|go ahead|go (?:any )?further|go through with|carry (?:on|out)|keep going|finish|complete|(?:do|run|execute|perform|process)(?= (?:(?:it|that|this|anything|${THE_REQUEST}) ))|${SPEAKING}),
  i (?:dont|do not|no longer) (?:want|need|wish)(?: for)? you(?: to)? (?:do|doing|continue|finish|complete|go on|proceed|${SPEAKING}),
  i (?:dont|do not|no longer) (?:want|wish) to (?:continue|proceed|go on|do this any ?more|hear (?:any ?more|you|it|that)), 🛑, ⛔, ⏹`)

export const WAIT_VERB = startingWith(`
  wait(?: up)?(?! (?:for|on) (?!me |now |a |one |just )), wiat, pause, freeze(?= (?:[,.] |$)), hold (?:on|up|off(?: on(?= ${THIS} ))?|it|that thought|your horses|everything|${THIS}(?= for )), hold(?= please ), please hold(?= (?:[,.] |$)), put ${THIS} on (?:hold|pause), hang on, not so fast, ✋, ⏸,
  (?:give me|gimme) ${A_WHILE}, (?:(?:give me|gimme|hold) )?(?:a|one|1) ${A_MOMENT}(?= (?:[,.] |please |$))`)

/** It stops the work, and the agent has more to do. */
export const UNDO_VERB = startingWith('undo')

/** Words after the verb that name nothing but the work in hand. "My order" and "when it fails" are not among them. */
export const THE_WORK = startingWith(`${ADDRESSEE}, ${SPEAKING}, ${A_MOMENT}, ${A_WHILE},
  (?:what(?:ever)?|everything|anything|that|which) (?:it is )?(?:that )?(?:youre|you are|you were|you|i|ive|i have|i was|im|were|we are),
  (?:youre|you are|you were|you have|youve)(?= (?:currently |just )?(?:doing|working|running|performing|executing|processing|carrying|started|on)),
  (?:that|which) (?:is|was)(?= (?:currently |still )?(?:running|going|in progress|happening|being) ), whats, what is,
  i (?:just |previously )?(?:said|asked|gave|made|sent|requested|told|wanted|ordered|started)(?: you)?, (?:asked|told|asking) (?:you|of you)(?: to do)?, gave you, to (?:me|do),
  in progress, at once, right (?:now|away|there|here), thank you, going on, carrying out, any ?more, any (?:further|longer),
  it, that, this, these, those, everything, anything, all, the, my, your, a, one, 1, of, on, with, about, for, from, me, yourself, there, here,
  last, latest, previous, prior, earlier, recent, presently, at (?:the|this) (?:moment|time), at hand, instantly, promptly, kindly, still, altogether, most, current, currently, present, ongoing, active, pending, whole, entire, further,
  actions?, tasks?, commands?, requests?, process(?:es)?, jobs?, operations?, program, procedure, function, activity, activities, input, instructions?,
  query, inquiry, message, question, response, sentence, statement, thing, stuff, work, execution, mission, turn, step, attempt, noise, chatter,
  doing, working, running, going, processing, executing, performing, generating, thinking, typing, writing, trying, continuing, proceeding,
  happening, rambling, babbling, blabbering, yapping, yammering, chatting, listening, making (?:noise|sounds?), up to, in the middle of, being (?:done|run), about to do, said, asked, requested, started, just, now, please, pls, plz, thanks, immediately, already, asap, completely,
  entirely, again, yet, then, ok, okay, lol, dude, man, damn(?:it)?, dammit, fucking, ffs`)

/** Reasons that come with a stop and tell the agent nothing more. */
export const REASON = startingWith(`
  (?:because |since |as )?(?:i|ive|i have|we) (?:just )?changed? (?:my|our) minds?(?: about (?:it|that|this))?, change of plans?, my (?:mistake|fault),
  i (?:made a mistake|misspoke|was wrong|got it|(?:found it|figured it out|fixed it|solved it)(?: myself)?|already know|know the answer|didnt mean (?:it|that|to)),
  i (?:actually |really )?(?:dont|do not|no longer) (?:need|want) (?:it|that|this|to know|to hear (?:it|that|this|any ?more))(?: done)?(?: any ?more| now| after all)?,
  (?:(?:its|it is|thats|that is) )?(?:not|no longer) (?:needed|necessary|important), (?:dont|do not) worry about ${THIS}, (?:thats|that is) (?:all|it), (?:its|it is) (?:fine|ok|okay),
  (?:im|i am|were|we are) done(?: with ${THIS})?, (?:ill|i will) do it myself, let me think, no need(?! to ), not now, not yet, i mean it, i (?:dont|do not) care(?: any ?more)?, (?:it )?(?:doesnt|does not) matter(?: any ?more)?, i (?:need|want) (?:some )?(?:peace|quiet|silence),
  (?:youre|you are) (?:annoying(?: me)?|talking too much), (?:ive|i have) decided against it, (?:will|would|can|could) you`)
