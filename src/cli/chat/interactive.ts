import { sleep } from '../../client/backoff.ts'
import { isFirstOperator } from '../../core/people/people.ts'
import { wrap } from '../terminal/layout.ts'
import { oneLine, printable } from '../terminal/printable.ts'
import type { Conversation } from './conversation.ts'
import { noteRows } from './display/cards.ts'
import { Display } from './display/display.ts'
import { replyRows } from './display/markdown.ts'
import { Composer } from './input/composer.ts'
import { Input } from './input/input.ts'
import { readKeyboard } from './input/keyboard.ts'

const LAST_REQUESTS_MS = 3000
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** The chat for a person at a terminal. It resolves when they leave, and rejects if they are shut out. */
export async function chatInTerminal(conversation: Conversation, ownsServer: boolean): Promise<void> {
  const { stdin, stdout } = process
  const { promise: left, resolve: leave } = Promise.withResolvers<Error | null | undefined>()
  const composer = new Composer()
  const display = new Display(stdout, conversation, composer)
  const input = new Input(conversation, composer, display, leave)
  const refresh = (): void => display.refresh()

  greet(conversation, display)
  conversation.onChange(refresh)
  stdout.on('resize', refresh)
  stdin.once('end', () => leave(undefined))
  void conversation.shutOut().then(leave)
  for (const signal of SIGNALS) process.once(signal, () => leave(undefined))
  const releaseKeyboard = readKeyboard(stdin, stdout, input)
  // Also after a crash, the shell gets its terminal back as it was.
  process.once('exit', releaseKeyboard)
  const refusal = await left

  const patience = new AbortController()
  await Promise.race([input.answered, sleep(LAST_REQUESTS_MS, patience.signal)])
  patience.abort()
  for (const line of input.unanswered.values()) display.show(`This may not have arrived: ${line}`)
  if (refusal && composer.text) display.show(`This was not sent: ${composer.text}`)
  if (!refusal && conversation.exists) display.show(farewell(conversation, ownsServer))
  input.close()
  display.close()
  process.off('exit', releaseKeyboard)
  releaseKeyboard()
  if (refusal) throw refusal
}

function greet({ server, info, exists, snapshot }: Conversation, display: Display): void {
  const { page } = display
  const { style, width } = page
  const { person } = info
  const you = isFirstOperator(person) ? [] : [`you are ${person.name} (${person.role})`]
  const facts = [info.agent.name, ...you, server.url(), '/help'].map(oneLine)
  const title = `${style.bold('Turnwise')} ${style.dim(`· ${facts.join(' · ')}`)}`
  const goal = snapshot.view?.goal ? wrap(style.dim(`Goal: ${printable(snapshot.view.goal)}`), width) : []
  const problems = info.problems.flatMap(({ message }) => noteRows(message, 'red', page))
  display.print({ kind: 'reply', rows: [...wrap(title, width), ...goal, ...problems] })
  const { greeting } = info.agent
  if (greeting && !exists) display.print({ kind: 'reply', rows: replyRows(greeting, 0, greeting.length, page) })
}

function farewell({ id, snapshot }: Conversation, ownsServer: boolean): string {
  const work = ownsServer ? 'The work goes on when a server next starts. ' : 'The work goes on. '
  return `${snapshot.view?.status === 'working' ? work : ''}Come back with --session ${id}`
}
