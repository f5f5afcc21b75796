import { readFile } from 'node:fs/promises'
import { HORIZON_MS, readCalendar } from '../addenda/calendar/read.ts'
import { loadSource, nameOfSource } from '../addenda/calendar/source.ts'
import type { Replay } from '../addenda/replay.ts'
import { inZone, readTime } from '../addenda/time.ts'
import { shifted } from '../addenda/utility.ts'
import { type Config, parseConfig } from '../config/index.ts'
import { causeOf, refuse } from '../core/errors.ts'
import { loadConfig } from './config-file.ts'
import { doubtsAbout, tidied } from './recorded-turns.ts'
import { table, wrap } from './terminal/layout.ts'
import { jsonLine, oneLine } from './terminal/printable.ts'

interface Flags {
  config?: string
  timeZone?: string
  json?: boolean
}

export interface ReplayFlags extends Flags {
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

export async function printReplay(file: string, flags: ReplayFlags): Promise<void> {
  const { parseConversations, replay } = await import('../addenda/replay.ts')
  const config = configFor(flags)
  const conversations = await orRefuse(file, async () =>
    tidied(parseConversations(await readFile(file, 'utf8')), config.timeZone),
  )
  for (const doubt of doubtsAbout(conversations)) console.error(oneLine(doubt))
  const { thresholds } = config.addenda
  const firsts = [flags.threshold ?? thresholds.first, ...(flags.compare ?? [])]
  const onTurn = progressBar(firsts.length * conversations.reduce((sum, { turns }) => sum + turns.length, 0))
  const runs: (Replay & { threshold: number })[] = []
  for (const threshold of firsts) {
    const options = { thresholds: shifted(thresholds, threshold - thresholds.first), onTurn }
    runs.push({ threshold, ...(await replay(conversations, config, options)) })
  }

  const [main] = runs
  if (flags.json) {
    const compared = flags.compare && runs.slice(1).map(({ addenda, broken, ...counts }) => counts)
    process.stdout.write(jsonLine({ ...main, compared }))
    return
  }
  const distinct = new Map(runs.map((run) => [run.threshold, run]))
  const rows = [...distinct.values()]
    .sort((a, b) => a.threshold - b.threshold)
    .map(({ threshold, replies, withAddenda, violations }) =>
      [threshold, replies, withAddenda, `${((100 * withAddenda) / (replies || 1)).toFixed(1)}%`, violations].map(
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
    ...table([['Threshold', 'Replies', 'With addenda', 'Rate', 'Violations'], ...rows]),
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
    const local = inZone(startMs, timeZone)
    const time = allDay ? 'all day' : local.toPlainTime().toString({ smallestUnit: 'minute' })
    return [local.toPlainDate().toString(), time, oneLine(title)]
  })
  const none = `No event starts in the 30 days from ${inZone(fromMs, timeZone).toPlainDate()}.`
  print(rows.length > 0 ? table([['Date', timeZone, 'Event'], ...rows]) : [none])
}
