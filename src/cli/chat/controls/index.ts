import type { QuestionView } from '../../../client/index.ts'
import { refuse } from '../../../core/errors.ts'
import { table } from '../../terminal/layout.ts'
import type { Conversation } from '../conversation.ts'
import { actionControls } from './actions.ts'
import { answerControls } from './answers.ts'
import { attachmentControls } from './attachments.ts'
import type { Chat, Control } from './control.ts'
import { goingBackControls } from './going-back.ts'
import { messageControls } from './messages.ts'
import { peopleControls } from './people.ts'
import { personalControls } from './personal.ts'
import { takePlainLine } from './plain-line.ts'
import { sessionControls } from './session.ts'

const KEYS = [
  ['Enter', 'send; on an empty line, send what waits now'],
  ['Ctrl+J, Alt+Enter', 'new line'],
  ['Esc', 'stop'],
  ['Tab', 'complete a control or its code'],
  ['Shift+Tab', 'choose what a message does to a live turn'],
  ['Up, Down', 'what you typed earlier'],
  ['Ctrl+C', 'clear the line; else stop; else leave'],
  ['Ctrl+D', 'leave, and stop nothing'],
]

const CONTROLS = new Map<string, Control>(
  Object.entries<Control>({
    ...actionControls,
    ...messageControls,
    ...answerControls,
    ...peopleControls,
    ...attachmentControls,
    ...personalControls,
    ...goingBackControls,
    ...sessionControls,
    help: {
      verb: 'identify',
      summary: 'list the controls and keys',
      run: async (_, chat) => chat.show(help(chat.conversation)),
    },
    quit: { verb: 'identify', summary: 'leave; the session stays as it is', run: async (_, chat) => chat.quit() },
  }),
)

const describe = ([name, { usage = '', summary }]: [string, Control]): string[] => [`/${name} ${usage}`.trim(), summary]

const isOffered = ({ verb, leavesSession }: Control, { info }: Conversation): boolean =>
  info.verbs.includes(verb) && !(leavesSession && info.sessionId !== undefined)

const whyUseless = (control: Control, { snapshot: { view } }: Conversation): string | undefined =>
  view ? control.whyUseless?.(view) : undefined

const offeredIn = (conversation: Conversation): [string, Control][] =>
  [...CONTROLS].filter(([, control]) => isOffered(control, conversation) && !whyUseless(control, conversation))

const help = (conversation: Conversation): string =>
  table([...offeredIn(conversation).map(describe), [], ...KEYS]).join('\n')

/** The control that a line gives. A path such as `/etc/hosts` is none, and neither is a line that starts with a space. */
export function readControl(line: string): { name: string; argument: string } | undefined {
  const [, name, argument = ''] = /^\/([a-z][a-z-]*)(?:\s+(.*))?$/is.exec(line) ?? []
  return name === undefined ? undefined : { name: name.toLowerCase(), argument: argument.trim() }
}

/** Runs a line's control, or sends it as a message. `questions` are as for `takePlainLine`. */
export async function submit(line: string, chat: Chat, questions: readonly QuestionView[] = []): Promise<void> {
  const given = readControl(line)
  if (!given) return takePlainLine(line, chat, questions)
  const { name, argument } = given
  const control = CONTROLS.get(name)
  if (!control) refuse('invalid_input', `There is no /${name}: see /help, or send it as text with /say.`)
  if (!isOffered(control, chat.conversation))
    refuse('forbidden', `Your token does not allow /${name}, and nothing was sent. /help lists what you can do.`)
  const useless = whyUseless(control, chat.conversation)
  if (useless) refuse('wrong_state', useless)
  // "/restart the server" must not end the session.
  if (argument && !control.usage)
    refuse('invalid_input', `/${name} takes nothing after it. It is to ${control.summary}.`)
  await control.run(argument, chat)
}

export interface Suggestions {
  /** The lines that Tab can complete this one to. */
  completions: string[]
  hints: string[]
}

export function suggest(line: string, conversation: Conversation): Suggestions {
  const [, name, word] = /^\/([a-z-]*)(?: (\S*))?$/.exec(line) ?? []
  if (name === undefined) return { completions: [], hints: [] }
  const matching = offeredIn(conversation).filter(([each]) =>
    word === undefined ? each.startsWith(name) : each === name,
  )
  const hints = table(matching.map(describe))
  if (word === undefined)
    return { completions: matching.map(([each, { usage }]) => `/${each}${usage ? ' ' : ''}`), hints }
  const choices = matching[0]?.[1].choices?.(conversation.snapshot.view, conversation) ?? []
  const fitting = choices.filter((choice) => choice.startsWith(word))
  return {
    completions: fitting.map((choice) => `/${name} ${choice} `),
    hints: [...hints, fitting.join('  ')].filter(Boolean),
  }
}
