import { containing, oneOf, startingWith } from '../words.ts'
import { REQUEST } from './english.ts'

const NOT_A_NAME = oneOf(
  'i, we, they, he, she, it, you, dont, never, not, why, how, what, when, where, who, if, then, next, later, start, play',
)

/** One unknown word before a comma or a request is somebody's name. */
export const NAME_FIRST = new RegExp(`^(?:hey |ok )?(?!${NOT_A_NAME} )[a-z]+ (?=, |${oneOf(REQUEST)} )`)

/** In "cancel my call" and "stop the run", the next word is no verb. */
export const BEFORE_NOUN = /\b(?:the|my|your|a|this|of|for|(?<!hold |hang )on|cancel) $/

export const TAKES_OBJECT = containing('cancel, forget, drop, kill, end, terminate')

export const SECOND_THOUGHT = containing(
  'never ?mind, nvm, (?:actually|wait|no) (?:, )?(?:forget it|scratch that|stop)',
)

export const QUESTION = startingWith(
  'what, whats, why, how, who, where, which, is, are, was, does, did, do (?:you|i|we)',
)

/** Work that an agent does itself. It may also be running elsewhere, so the agent must hear that it should stop. */
export const NAMED_WORK = new RegExp(
  `^(?:${oneOf(`
    deploy(?:ment)?, build, migration, rollout, upload, download, install(?:ation)?, script, search, tests?, run, merge, push, deletion, rebase, commit, cherry[ -]?pick,
    refactor(?:ing)?, implementation, edits?, changes?, review, research, analysis, investigation, exploration, (?:sub-?|background )?(?:agents?|tasks?), loop, plan, approach`)} (?:[,.?] |now |please |for now |and |$)|` +
    `${oneOf(`
      deleting, removing, dropping, sending, emailing, deploying, pushing, committing, merging, editing, changing, touching, rewriting, overwriting, refactoring, installing,
      uploading, downloading, searching, building, migrating, coding, implementing, modifying, testing, debugging, fixing, investigating, exploring, researching, guessing,
      reading, creating, adding, listing, explaining, checking, analy[sz]ing, looping, retrying, polling, planning, messing, wasting, making (?:any |more )?(?:changes|edits)`)} (?!(?:me|us|from|for) ))`,
)

/** "Kill the watcher and just run it once": whatever the thing is, other work is to take its place. */
export const REPLACED_WORK =
  /^(?!(?:\S+ )*?my )(?:[^\s,.?]+ ){1,3}(?:and (?:just|instead|lets|start over|go back|revert)|and (?:[^\s,.?]+ ){1,8}instead) /

const PLAIN_START = `use, try, do(?= (?:it|that|this|the|an?|not) ), make, send, go, put, redo, add, remove, delete, keep, take, write, tell, give, explain, summari[sz]e, include, ask,
  dont, do not, not, only, instead, rather, wrong, i meant?, it should, (?:thats|that is) (?:the )?(?:wrong|not)`
const VERB_OR_NOUN =
  'run, change, switch, start, restart, leave, book, deploy, email, call, check, show, set, move, skip, fix, revert, open, read, look, find, search, list, commit, push'

/** How a new instruction or an objection starts. */
export const INSTRUCTION = startingWith(`${PLAIN_START}, ${VERB_OR_NOUN}, first`)

/** The same with no comma before it, where "stop email notifications" must not pass for one. */
export const RUN_ON_INSTRUCTION = startingWith(
  `${oneOf(PLAIN_START)} \\S+, ${oneOf(VERB_OR_NOUN)} (?:the|an?|it|me|my|over|¤|(?:\\S+ ){1,6}instead)`,
)

export const OBJECTION = containing(
  'wrong, instead, mistake, not (?:that|this|the|what|there), meant, thats not, thats (?:\\w+ )?prod(?:uction)?, youre (?:deleting|breaking|ruining)',
)

/** A clause of its own after a stop that has lost its comma: "stop you're breaking it". */
export const RUN_ON_CLAUSE = startingWith(
  'youre, you are, thats, its, i, im, ill, ive, we, let me, lemme, lets, why, what the, before (?:you|we)',
)

/** Those that make even a lone "wait" an order: "wait let me test it". */
export const NEEDS_TIME = startingWith(
  'let me, lemme, i (?:need|have|want) to, before (?:you|we), to (?:test|check|finish|review)',
)

/** The same, where its first words were taken for part of the stop: "stop this is wrong", "stop I need to check". */
export const HALF_READ_CLAUSE = /\bstop (?:(?:it|that|this) is|i (?:need|want) to) /

/** Said of the work while it goes on, unlike "it prints hello" or "the light was red". */
export const COMPLAINT = startingWith(`
  youre, you are, (?:its|it is) (?:\\w+ing|too), (?:(?:this is|thats|its|it is) )?taking (?:too long|forever|ages)`)

/** An objection that names nothing which could be cancelled, but the work. */
export const BARE_OBJECTION = new RegExp(
  `^(?:(?:no|oops|sorry) (?:, )?)*${oneOf(`
    (?:that|this) was (?:a|my) mistake, (?:thats|that is|this is) not what i (?:wanted|meant|asked for), wrong (?:command|request),
    (?:(?:this is|thats|its|it is) )?taking (?:too long|forever|ages)`)} $`,
)

/** What follows a "wait" that is only a gasp, or a remark on what the agent has said. */
export const MUSING = startingWith(`
  i (?:see|get it|got it|understand|know|remember), (?:\\w+ ){0,2}(?:works?|worked|working|fine|neat|cool|nice|great|good|awesome|amazing|right|makes sense), now, really, seriously, lol,
  you, youve, that, thats, this, it, its`)

/** "If it fails, stop" and "stop, but only after the tests" are orders for later. */
export const CONDITION = containing('if, when(?:ever)?, once, after(?:wards)?, until, till, unless, then, otherwise')

/** "Don't stop", "no need to wait" */
export const REFUSED_STOP = containing(
  '(?:dont|do not|never|not|cant|cannot|wont|no need to) (?:stop|cancel|abort|wait|pause|quit|halt)',
)

/** What follows a stop that its author takes back, or that was never one. */
export const CARRY_ON = startingWith(
  '(?:carry on|continue|keep going|go on|go ahead|proceed)(?! (?:\\w+ ){0,2}(?:later|tomorrow|after|when|once|next) ), (?:dont|do not) stop, jk, kidding',
)

/** A clause that opens with one of these may be a stop in words that the grammar doesn't have. */
export const STOP_LIKE = startingWith(`
  stop, cancel, abort, halt, quit, kill, terminate, pause, wait, hold, hang on, enough, forget, never ?mind, nvm, drop (?:it|that|this), leave (?:it|that|this), give up,
  no more, thats (?:all|enough), (?:ive |i )?changed my mind, i no longer`)
