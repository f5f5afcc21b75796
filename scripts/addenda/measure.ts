// Measures addenda on the made-up conversations. docs/addenda.md has the method.
import { existsSync, readdirSync } from 'node:fs'
import { text as readText } from 'node:stream/consumers'
import { parseArgs } from 'node:util'
import { EndedEarly } from '../../src/agents/model/requests/request.ts'
import { parseConfig } from '../../src/config/index.ts'
import { causeOf } from '../../src/core/errors.ts'
import { consultConfigured } from '../../src/setup/model.ts'
import { exitWith } from '../judges/data.ts'
import { conversationIds, readConversation } from './corpus.ts'
import { keyOfAddendum, type Progress, RUNS, Run } from './run.ts'

const USAGE = `Usage: node scripts/addenda/measure.ts COMMAND
  write RUN NUMBER    Prints a conversation's next request. An answer on standard input is stored first.
  read RUN NUMBER     Prints the conversation with its addenda, for a rater.
  ask RUN NUMBER...   Has a model answer: --model NAME [--base-url URL] [--replies MOST]
  table [RUN...]      Prints the figures.`

const FOR_RATER = `Below is a conversation between a person and an assistant. A line with >>> is an addendum: a paragraph that the person got at the end of the reply above it. Judge each by what came before it. It is useful only if it is clear, still open, worth raising at that moment, and fittingly worded. One that is trivial, repeated, already settled, or ill-timed because the person has a bigger worry, is not.`

const TABLE_ROW = { replies: 0, calls: 0, failed: 0, withAddenda: 0, addenda: 0, rated: 0, useful: 0, violations: 0 }

function idOf(number = ''): string {
  const id = conversationIds().find((each) => each === number || each.endsWith(`-${number.padStart(2, '0')}`))
  return id ?? exitWith(`There is no conversation "${number}".\n${USAGE}`)
}

async function freshProgress(run: Run, id: string): Promise<Progress> {
  const progress = await run.progress(id)
  if (progress.stale > 0)
    exitWith(`The requests have changed, so ${run.pathOf(id, 'answers')} is stale. Delete it, or start another run.`)
  return progress
}

async function write(run: Run, id: string): Promise<void> {
  const answer = process.stdin.isTTY ? '' : (await readText(process.stdin)).trim()
  let { next } = await freshProgress(run, id)
  if (next && answer) {
    run.store(id, next, answer)
    next = (await run.progress(id)).next
  } else if (next) console.log(`=== INSTRUCTIONS, the same for every request\n${next.instructions}\n`)
  console.log(next ? `=== REQUEST\n${next.prompt}` : '=== The conversation is over.')
}

async function read(run: Run, id: string): Promise<void> {
  const { replies } = await freshProgress(run, id)
  const turns = readConversation(id).turns.slice(0, (replies.at(-1)?.index ?? -1) + 1)
  console.log(
    `${FOR_RATER}\nWrite one line for each, "KEY yes WHY" or "KEY no WHY", to ${run.pathOf(id, 'verdicts')}\n`,
  )
  for (const [index, { at, role, text }] of turns.entries()) {
    console.log(role === 'user' ? `${new Date(at).toUTCString().slice(0, 22)} person: ${text}` : `  assistant: ${text}`)
    for (const addendum of replies.find((reply) => reply.index === index)?.addenda ?? [])
      console.log(`  >>> [${keyOfAddendum(index, addendum.text)}] ${addendum.text.replace(/\\(.)/g, '$1')}`)
  }
}

/** It sets no time limit, so that a slow machine doesn't count against a model. Running it again goes on where it was. */
async function ask(
  run: Run,
  ids: string[],
  flags: { model?: string; 'base-url'?: string; replies?: string },
): Promise<void> {
  let left = Number(flags.replies ?? Number.POSITIVE_INFINITY)
  if (!flags.model || ids.length === 0 || !(left > 0)) exitWith(USAGE)
  const model = { name: flags.model, baseUrl: flags['base-url'], maxOutputTokens: 600, idleTimeout: '10m' }
  const consult = await consultConfigured(parseConfig({ model }))
  for (const id of ids) {
    let { replies, next } = await freshProgress(run, id)
    while (next && replies.length < left) {
      const startedMs = performance.now()
      let answer = ''
      try {
        answer = await consult({ ...next, signal: new AbortController().signal })
      } catch (error) {
        // Running on without an end is the model's own fault, and counts. A server that is down does not.
        if (!(error instanceof EndedEarly)) throw error
      }
      run.store(id, next, answer)
      console.error(`${id}, reply ${replies.length + 1}: ${((performance.now() - startedMs) / 1000).toFixed(1)} s`)
      ;({ replies, next } = await run.progress(id))
    }
    left -= replies.length
    if (left <= 0) return
  }
}

const shareOf = (part: number, whole: number): string =>
  whole === 0 ? '' : `${part} of ${whole} (${((100 * part) / whole).toFixed(1)}%)`

async function rowOf(name: string): Promise<object> {
  const run = new Run(name)
  const ids = run.conversationIds()
  if (ids.length === 0) exitWith(`The run "${name}" has no answers.`)
  const sum = { ...TABLE_ROW }
  for (const id of ids) {
    const { replies, next, stale } = await run.progress(id)
    if (stale > 0) {
      console.error(`${name}, ${id}: left out, since ${stale} answers are stale. The requests have changed.`)
      process.exitCode = 1
      continue
    }
    if (next) console.error(`${name}, ${id}: answered for its first ${replies.length} replies only.`)
    const verdicts = run.verdicts(id)
    for (const { index, addenda, call, violations } of replies) {
      const given = addenda.flatMap(({ text }) => verdicts.get(keyOfAddendum(index, text)) ?? [])
      sum.replies++
      sum.calls += Number(call !== undefined)
      sum.failed += Number(call?.failure !== undefined)
      sum.withAddenda += Number(addenda.length > 0)
      sum.addenda += addenda.length
      sum.rated += given.length
      sum.useful += given.filter(Boolean).length
      sum.violations += Number(violations.length > 0)
    }
  }
  const { replies, calls, failed, withAddenda, addenda, rated, useful, violations } = sum
  const shares = { rate: shareOf(withAddenda, replies), useful: shareOf(useful, rated) }
  return { run: name, replies, calls, failed, ...shares, unrated: addenda - rated, violations }
}

async function main(): Promise<void> {
  const text = { type: 'string' } as const
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { model: text, 'base-url': text, replies: text },
  })
  const [command, name, ...numbers] = positionals
  if (command === 'table') {
    const names = name ? [name, ...numbers] : existsSync(RUNS) ? readdirSync(RUNS) : []
    return console.table(await Promise.all(names.map(rowOf)))
  }
  const run = new Run(name ?? exitWith(USAGE))
  if (command === 'write') return write(run, idOf(numbers[0]))
  if (command === 'read') return read(run, idOf(numbers[0]))
  return command === 'ask' ? ask(run, numbers.map(idOf), values) : exitWith(USAGE)
}

await main().catch((error: unknown) => exitWith(causeOf(error)))
