import type { Ask, Asks } from '../../asks/ask.ts'
import { EXPECTED_DURATION, parseDuration } from '../../config/duration.ts'
import { hasCode, refuse } from '../../core/errors.ts'
import { jsonLine, printable, tell } from '../terminal/printable.ts'
import { type AskerOptions, remoteAsks } from './asks.ts'

const EXIT = { answered: 0, unanswered: 2, withdrawn: 3, unexpected: 4, interrupted: 130 }

export interface AskOptions extends AskerOptions {
  option?: string[]
  context?: string
  key?: string
  timeout?: string
  deadline?: string
  expect?: string
  withdraw?: boolean
  json?: boolean
}

/** Asks, waits and prints the answer. Gives the exit code. */
export async function askAndWait(text: string | undefined, options: AskOptions): Promise<number> {
  const timeoutMs = options.timeout === undefined ? Number.POSITIVE_INFINITY : parseDuration(options.timeout)
  if (timeoutMs === undefined) refuse('invalid_input', `--timeout: ${EXPECTED_DURATION}.`)
  const asks = remoteAsks(options)
  if (options.withdraw) {
    const ask = await asks.withdraw(options.key ?? refuse('invalid_input', '--withdraw needs the --key of a question.'))
    print(ask, options)
    return EXIT.answered
  }

  const asked = await findOrAsk(asks, text, options)
  const interrupt = new AbortController()
  process.once('SIGINT', () => interrupt.abort())
  if (asked.state === 'open' && timeoutMs > 0) tell(`Waiting for an answer (key ${asked.key}).`)
  if (asked.answer) tell(`This was already answered, at ${asked.answer.at}.`)
  const ask = asked.state === 'open' ? await waitFor(asks, asked, timeoutMs, interrupt.signal) : asked
  print(ask, options)
  if (ask.answer) return isExpected(ask.answer, options.expect) ? EXIT.answered : EXIT.unexpected
  if (interrupt.signal.aborted) return EXIT.interrupted
  return ask.state === 'withdrawn' ? EXIT.withdrawn : EXIT.unanswered
}

async function findOrAsk(asks: Asks, text: string | undefined, options: AskOptions): Promise<Ask> {
  const { option: labels = [], context, deadline, key, expect } = options
  if (text === undefined) {
    const ask = await asks.wait(key ?? refuse('invalid_input', 'Give a question, or the --key of an earlier one.'), 0)
    checkExpectation(expect, ask.options)
    return ask
  }
  checkExpectation(expect, labels)
  return asks.ask({ text, options: labels, context, deadline, key })
}

function checkExpectation(expect: string | undefined, labels: readonly string[]): void {
  if (expect !== undefined && labels.length > 0 && !labels.some((label) => isSame(label, expect)))
    refuse('invalid_input', `--expect: expected one of the options (${labels.join(', ')}).`)
}

async function waitFor(asks: Asks, asked: Ask, timeoutMs: number, signal: AbortSignal): Promise<Ask> {
  try {
    return await asks.wait(asked.key, timeoutMs, signal)
  } catch (error) {
    // Its session was deleted.
    if (hasCode(error, 'not_found')) return { ...asked, state: 'withdrawn' }
    if (!signal.aborted && !hasCode(error, 'closed')) throw error
    if (!signal.aborted) tell('The server could not be reached when the time was up.')
    return asked
  }
}

const isSame = (one: string, other: string): boolean => one.trim().toLowerCase() === other.trim().toLowerCase()

/** "Yes, but not until Monday" is no plain yes, and a script cannot read the difference. */
function isExpected({ label, text = '' }: NonNullable<Ask['answer']>, expect: string | undefined): boolean {
  return expect === undefined || (isSame(label ?? text, expect) && (label === undefined || text === ''))
}

/** Only the answer goes to standard output, so that a script can compare it. */
function print(ask: Ask, { json }: AskOptions): void {
  const { answer, state, key } = ask
  if (json) process.stdout.write(jsonLine(ask))
  else if (answer) {
    process.stdout.write(`${printable(answer.label ?? answer.text ?? '')}\n`)
    if (answer.label && answer.text) tell(`${answer.by} added: ${answer.text}`)
    if (answer.late) tell('The answer came after the deadline.')
  } else if (state === 'withdrawn') tell('The question was withdrawn.')
  else {
    const standing = state === 'expired' ? 'The deadline has passed, but a late answer may come.' : 'No answer yet.'
    tell(`${standing} Pick the question up with --key ${key}, or add --withdraw to take it back.`)
  }
}
