import { refuse } from '../errors.ts'
import type { Role } from '../vocabulary.ts'
import { isFirstOperator } from './people.ts'

/** Whoever wants to do something: a person, or a script that may only ask questions. */
export interface Actor {
  id?: string
  role: Role | 'asker'
}

/** `own` means their own message, question, turn, note or session, as the verb has it. */
type Grant = 'yes' | 'own' | 'no'

type Row = readonly [operator: Grant, participant: Grant, asker: Grant, doing: string]

/** Who may do what. The first operator may do everything, and `doing` completes a refusal's "You can only …". */
const RIGHTS = {
  identify: ['yes', 'yes', 'yes', 'ask who they are'],
  ask: ['yes', 'no', 'yes', "put a script's question"],

  read: ['yes', 'yes', 'no', 'read a session'],
  list: ['yes', 'own', 'no', 'list your own sessions'],
  create: ['yes', 'own', 'no', 'open a session of your own, with no more than an id and a title'],
  send: ['yes', 'yes', 'no', 'send a message'],
  amend: ['yes', 'own', 'no', 'change your own messages'],
  answer: ['yes', 'own', 'no', 'answer a question that was put to you'],
  steer: ['yes', 'own', 'no', 'steer a turn that you started'],
  stop: ['yes', 'own', 'no', 'stop a turn that you started'],
  pause: ['yes', 'own', 'no', 'pause a turn that you started'],
  resume: ['yes', 'own', 'no', 'resume what you paused, or a turn of yours that reached its limit of steps'],
  retry: ['yes', 'own', 'no', 'retry a turn that you started'],
  decide_undo: ['yes', 'own', 'no', 'decide on actions in a turn that you started'],
  wake: ['yes', 'own', 'no', 'set and cancel your own reminders'],
  rate: ['yes', 'own', 'no', 'rate an addendum that was written for you'],
  use_memory: ['yes', 'yes', 'no', 'read, correct and erase what is remembered of you'],
  read_notes: ['yes', 'own', 'no', 'read your own notes'],

  read_internal: ['yes', 'no', 'no', 'read what is for operators'],
  write_internal: ['yes', 'no', 'no', 'leave an internal note'],
  use_any_tool: ['yes', 'no', 'no', 'have a tool used that is not for participants'],
  approve: ['yes', 'no', 'no', 'decide on an approval'],
  overrule: ['yes', 'no', 'no', "run an action that somebody else's message holds"],
  edit_action: ['yes', 'no', 'no', 'edit or allow an action'],
  explain_gate: ['yes', 'no', 'no', 'ask which gate a call would get'],
  revoke_allowance: ['yes', 'no', 'no', 'revoke an allowance'],
  grant: ['yes', 'no', 'no', 'let this session go on'],
  take_over: ['yes', 'no', 'no', 'take a session over or give it back'],
  update: ['yes', 'no', 'no', "change a session's settings"],
  conclude: ['yes', 'no', 'no', 'record a verdict'],
  reopen: ['yes', 'no', 'no', 'withdraw a verdict'],
  end: ['yes', 'no', 'no', 'end a session'],
  restart: ['yes', 'no', 'no', 'restart a session'],
  fork: ['yes', 'no', 'no', 'fork a session or restore its files'],
  start_afresh: ['yes', 'own', 'no', 'start your own conversation afresh, and not while it is paused or taken over'],
  delete: ['yes', 'no', 'no', 'delete a session'],
  handoff: ['yes', 'no', 'no', 'read the handoff note'],
  export: ['yes', 'no', 'no', 'export a session'],
  unmetered: ['yes', 'no', 'no', 'make requests without a limit on their rate'],
  monitor: ['yes', 'no', 'no', "read the server's figures"],
  manage_tokens: ['yes', 'no', 'no', "issue, list or revoke tokens, or unlink somebody's account"],

  give_back: ['own', 'no', 'no', 'give back a session that you took over. Take it from your colleague first'],

  // Whoever can make an operator can act as one under any name, and could keep a way in after leaving.
  manage_people: ['no', 'no', 'no', "add an operator or link somebody's account"],
  reinvite: ['no', 'no', 'no', 'issue a token for somebody who is in the session already'],
  relay: ['no', 'no', 'no', 'set the author'],
} as const satisfies Record<string, Row>

export type Verb = keyof typeof RIGHTS

export const VERBS = Object.keys(RIGHTS) as Verb[]

function grantOf(actor: Actor, verb: Verb): Grant {
  const [operator, participant, asker] = RIGHTS[verb]
  if (actor.role === 'operator') return isFirstOperator(actor) ? 'yes' : operator
  return actor.role === 'participant' ? participant : asker
}

export function may(actor: Actor, verb: Verb, isOwn = false): boolean {
  const grant = grantOf(actor, verb)
  return grant === 'yes' || (grant === 'own' && isOwn)
}

export function requireRight(actor: Actor, verb: Verb, isOwn = false): void {
  if (may(actor, verb, isOwn)) return
  const [operator, , , doing] = RIGHTS[verb]
  if (actor.role === 'asker') refuse('forbidden', "An asker's token can only ask questions and wait for answers.")
  if (grantOf(actor, verb) === 'own') refuse('forbidden', `You can only ${doing}.`)
  refuse('forbidden', `Only ${operator === 'yes' ? 'an' : 'the first'} operator can ${doing}.`)
}
