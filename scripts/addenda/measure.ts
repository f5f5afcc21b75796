// Measures addenda on the held-out conversations: node scripts/addenda/measure.ts FOLDER [--read THRESHOLD]
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { type Conversation, type Replay, replay } from '../../src/addenda/replay.ts'
import { parseConfig } from '../../src/config/index.ts'
import { exitWith, readRows } from '../judges/data.ts'
import { DATA, digestOf, filesIn, readScript, readSentences } from './corpus.ts'

const THRESHOLDS = [0.45, 0.5, 0.55, 0.6, 0.65]
/** No sentence of these was trained on. */
const HELD_OUT_PAIRS = ['gitter-pair-3', 'gitter-pair-7']

const { positionals, values } = parseArgs({ allowPositionals: true, options: { read: { type: 'string' } } })
const folder = positionals[0] ?? exitWith('Usage: node scripts/addenda/measure.ts DATA_FOLDER [--read THRESHOLD]')
const pairs = readRows<Conversation>(folder, 'long.jsonl')
const everyday = filesIn(join(DATA, 'held-out'), '.txt').map(readScript)
const heldOutPairs = pairs.filter(({ id }) => HELD_OUT_PAIRS.includes(String(id)))

const replayAt = (conversations: readonly Conversation[], first: number): Promise<Replay> =>
  replay(conversations, parseConfig({ timeZone: 'UTC', addenda: { thresholds: { first } } }, '.'))

/** A verdict holds only for these words at this point of a conversation, and at this threshold. */
const keyOf = ({ conversation, turn, text }: Replay['addenda'][number], threshold: number): string =>
  digestOf(`${threshold} ${conversation} ${turn} ${text}`)

/** Prints the conversations with their addenda, for whoever gives the verdicts. */
async function printForReading(threshold: number): Promise<void> {
  for (const conversation of [...everyday, ...heldOutPairs]) {
    const { addenda } = await replayAt([conversation], threshold)
    console.log(`\n=== ${conversation.id}`)
    for (const [index, { at, role, text }] of conversation.turns.entries()) {
      console.log(`${new Date(at).toUTCString().slice(0, 22)} ${role}: ${text}`)
      for (const addendum of addenda.filter(({ turn }) => turn === index)) {
        console.log(`  >>> [${keyOf(addendum, threshold)}] ${addendum.text}`)
      }
    }
  }
}

const shareOf = (part: number, whole: number): string =>
  whole === 0 ? '' : `${part} of ${whole} (${((100 * part) / whole).toFixed(1)}%)`

async function printFigures(): Promise<void> {
  const verdicts = new Map(readSentences(join(DATA, 'verdicts.lst')).map(({ text, label }) => [text, label]))
  const rows = []
  for (const [name, conversations] of Object.entries({
    everyday,
    'held-out pairs': heldOutPairs,
    'all pairs': pairs,
  })) {
    for (const threshold of THRESHOLDS) {
      const { replies, withAddenda, violations, addenda } = await replayAt(conversations, threshold)
      const read = addenda.flatMap((addendum) => verdicts.get(keyOf(addendum, threshold)) ?? [])
      const useful = shareOf(read.filter((verdict) => verdict === 'useful').length, read.length)
      rows.push({ name, threshold, rate: shareOf(withAddenda, replies), addenda: addenda.length, useful, violations })
    }
  }
  console.table(rows)
}

await (values.read ? printForReading(Number(values.read)) : printFigures())
