import { hash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { HORIZON_MS, readCalendar } from '../addenda/calendar/read.ts'
import { loadSource, nameOfSource } from '../addenda/calendar/source.ts'
import { type AskModel, askWith, type ModelOutcome } from '../addenda/model/ask.ts'
import type { Replay } from '../addenda/replay.ts'
import { inZone, readTime, timeOfDay } from '../addenda/time.ts'
import { shifted } from '../addenda/utility.ts'
import { namesModel } from '../agents/model/choice.ts'
import { type Config, parseConfig } from '../config/index.ts'
import { causeOf, refuse } from '../core/errors.ts'
import { present } from '../core/invariants.ts'
import { systemClock } from '../runtime/clock.ts'
import { consultConfigured } from '../setup/model.ts'
import { decode } from '../text-encoding.ts'
import { withFlags } from './agents.ts'
import { loadConfig } from './config-file.ts'
import { doubtsAbout, tidied } from './recorded-turns.ts'
import { plural, table, wrap } from './terminal/layout.ts'
import { jsonLine, oneLine } from './terminal/printable.ts'

interface Flags {
  config?: string
  timeZone?: string
  json?: boolean
}

export interface ReplayFlags extends Flags {
  model?: string
  baseUrl?: string
  threshold?: number
  compare?: number[]
}

export interface CalendarFlags extends Flags {
  from?: string
}

const BAR_CELLS = 30

function configFor({ config: path, timeZone }: Flags): Config {
  const { config, input } = loadConfig(path)
  return timeZone === undefined ? config : parseConfig({ ...input, timeZone }, config.dir)
}

async function orRefuse<Value>(what: string, work: () => Value | Promise<Value>): Promise<Value> {
  try {
    return await work()
  } catch (error) {
    return refuse('invalid_input', `${what}: ${oneLine(causeOf(error))}`)
  }
}

const print = (lines: string[]): void => void process.stdout.write(`${lines.join('\n')}\n`)

/** A function to call after each of `total` steps. It draws on a terminal only, and erases the bar at the end. */
function progressBar(total: number): () => void {
  let done = 0
  let drawn = -1
  return () => {
    const percent = Math.floor((++done / total) * 100)
    if (!process.stderr.isTTY || percent === drawn) return
    drawn = percent
    const bar = '█'.repeat(Math.round((percent / 100) * BAR_CELLS)).padEnd(BAR_CELLS, '░')
    process.stderr.write(done === total ? '\r\x1b[K' : `\r${bar} ${percent}%`)
  }
}

const FAILURES_AT_START = 3

/** The model that the flags or the config name. Runs at other thresholds share its answer to the same record. */
async function modelFor(
  base: Config,
  flags: ReplayFlags,
): Promise<{ ask: AskModel; calls: Map<string, ModelOutcome> } | undefined> {
  const config = withFlags(base, flags)
  const { useModel, modelTimeMs } = config.addenda
  if (!(flags.model ?? flags.baseUrl) && !(useModel ?? namesModel(config, process.env))) return undefined
  const askModel = askWith(await consultConfigured(config), systemClock, modelTimeMs)
  const calls = new Map<string, ModelOutcome>()
  async function ask(record: string): Promise<ModelOutcome> {
    const key = hash('sha256', record)
    const call = calls.get(key) ?? (await askModel(record))
    calls.set(key, call)
    // A wrong address or key is no result to report.
    if (calls.size === FAILURES_AT_START && calls.values().every(({ failure, usage }) => failure && !usage))
      refuse('invalid_config', `The model did not answer: ${oneLine(present(call.failure, "a failed call's cause"))}`)
    return call
  }
  return { ask, calls }
}

function usageOf(calls: Map<string, ModelOutcome> | undefined): { inputTokens: number; outputTokens: number } {
  const sum = (kind: 'inputTokens' | 'outputTokens'): number =>
    calls?.values().reduce((total, { usage }) => total + (usage?.[kind] ?? 0), 0) ?? 0
  return { inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens') }
}

export async function printReplay(file: string, flags: ReplayFlags): Promise<void> {
  const { parseConversations, replay } = await import('../addenda/replay.ts')
  const config = configFor(flags)
  const conversations = await orRefuse(file, async () => {
    const { text, doubt } = decode(await readFile(file))
    if (doubt) throw new Error(doubt)
    return tidied(parseConversations(text), config.timeZone)
  })
  for (const doubt of doubtsAbout(conversations)) console.error(oneLine(doubt))
  const model = await modelFor(config, flags)
  if (!model) console.error('Without a model only the format is checked. To get addenda, pass --model.')
  const { thresholds } = config.addenda
  const firsts = [flags.threshold ?? thresholds.first, ...(flags.compare ?? [])]
  const replies = conversations.flatMap(({ turns }) => turns).filter(({ role }) => role === 'assistant')
  const onReply = progressBar(firsts.length * replies.length)
  const runs: (Replay & { threshold: number })[] = []
  for (const threshold of firsts) {
    const addenda = { ...config.addenda, thresholds: shifted(thresholds, threshold - thresholds.first) }
    runs.push({ threshold, ...(await replay(conversations, { ...config, addenda }, { ask: model?.ask, onReply })) })
  }

  const [main] = runs
  const usage = usageOf(model?.calls)
  const [failure] = main?.failed ?? []
  if (main && failure)
    console.error(oneLine(`${main.failed.length} of ${plural(main.calls, 'call')} failed. The first: ${failure.cause}`))
  if (flags.json) {
    const compared = flags.compare && runs.slice(1).map(({ addenda, broken, failed, ...counts }) => counts)
    process.stdout.write(jsonLine({ ...main, usage, compared }))
    return
  }
  const distinct = new Map(runs.map((run) => [run.threshold, run]))
  const rows = [...distinct.values()]
    .sort((a, b) => a.threshold - b.threshold)
    .map(({ threshold, replies, calls, withAddenda, violations }) =>
      [threshold, replies, calls, withAddenda, `${((100 * withAddenda) / (replies || 1)).toFixed(1)}%`, violations].map(
        String,
      ),
    )
  const addenda = flags.compare ? [] : (main?.addenda ?? [])
  const width = process.stdout.columns || Number.POSITIVE_INFINITY
  print([
    ...addenda.flatMap(({ conversation, turn, utility, sticker = '', text }) => [
      oneLine(`${conversation}, turn ${turn}, utility ${utility.toFixed(2)}`),
      ...wrap(oneLine(`${sticker} ${text}`), width, '  '),
      '',
    ]),
    ...(main?.broken ?? []).map(
      ({ conversation, turn, rules }) =>
        `${oneLine(`${conversation}, turn ${turn} breaks the format: ${rules.join(', ')}`)}\n`,
    ),
    ...table([['Threshold', 'Replies', 'Calls', 'With addenda', 'Rate', 'Violations'], ...rows]),
    ...(model ? ['', `Tokens: ${usage.inputTokens} in, ${usage.outputTokens} out.`] : []),
  ])
}

export async function printCalendar(source: string, flags: CalendarFlags): Promise<void> {
  const { timeZone } = configFor(flags)
  const { from } = flags
  const fromMs = await orRefuse('--from: expected an ISO date or time, such as 2030-01-31', () =>
    from === undefined ? Date.now() : readTime(from, timeZone),
  )
  const { events, faults } = await orRefuse(`The calendar ${nameOfSource(source)} could not be read`, async () =>
    readCalendar(await loadSource(source, '.'), { fromMs, toMs: fromMs + HORIZON_MS, timeZone }),
  )
  for (const fault of faults) console.error(`In this calendar, ${oneLine(fault)}.`)
  if (flags.json) {
    process.stdout.write(jsonLine(events.map(({ id, title, start, allDay }) => ({ id, title, start, allDay }))))
    return
  }
  const rows = events.map(({ title, startMs, allDay }) => {
    const time = allDay ? 'all day' : timeOfDay(startMs, timeZone)
    return [inZone(startMs, timeZone).toPlainDate().toString(), time, oneLine(title)]
  })
  const none = `No event starts in the 30 days from ${inZone(fromMs, timeZone).toPlainDate()}.`
  print(rows.length > 0 ? table([['Date', timeZone, 'Event'], ...rows]) : [none])
}
