// Measures the three judges on a data folder and draws the pause judge's curve. It fails if a target is missed.
import { writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { judgeRelation, judgeStop } from '../../src/judges/index.ts'
import {
  type AgentTalk,
  type Correction,
  exitWith,
  PLANS_OF_AGENTS,
  readData,
  type Split,
  type Utterance,
  whole,
} from './data.ts'
import { crossValidate } from './pause-curve.ts'
import { plot } from './plot.ts'

type Target = { least: number } | { most: number }

const DEFAULT_PLOT = fileURLToPath(new URL('../../docs/images/pause-curve.svg', import.meta.url))
const [folder, plotPath = DEFAULT_PLOT] = process.argv.slice(2)
const { utterances, talk, rooms, games, corrections } = readData(
  folder ?? exitWith('Usage: node scripts/judges/measure.ts DATA_FOLDER [PLOT.svg]'),
)

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`

function report(name: string, value: number, target: Target, show: (value: number) => string, detail = ''): void {
  const isMet = 'least' in target ? value >= target.least : value <= target.most
  const goal = 'least' in target ? `≥ ${show(target.least)}` : `≤ ${show(target.most)}`
  console.log(
    `  ${name.padEnd(36)}${show(value).padStart(6)}  ${goal.padEnd(8)} ${isMet ? 'met   ' : 'MISSED'}  ${detail}`.trimEnd(),
  )
  if (!isMet) process.exitCode = 1
}

/** Reports the share of the rows `among` for which `holds`. */
function reportShare<Row>(
  name: string,
  rows: Split<Row>,
  among: (row: Row) => boolean,
  holds: (row: Row) => boolean,
  target: Target,
): void {
  const [held, seen] = [rows.heldBack.filter(among), rows.development.filter(among)]
  const count = held.filter(holds).length
  const detail = `${count} of ${held.length}; in development ${percent(seen.filter(holds).length / seen.length)}`
  report(name, count / held.length, target, percent, detail)
}

const fires = ({ text }: { text: string }): boolean => judgeStop(text) !== 'none'
const isEnglish = ({ lang }: Utterance): boolean => lang === 'en'
const chat = {
  development: rooms.development.flatMap(({ messages }) => messages),
  heldBack: rooms.heldBack.flatMap(({ messages }) => messages),
}

console.log('Stop, on held-back rows')
reportShare('English stops caught', utterances, (row) => isEnglish(row) && row.interrupt, fires, { least: 0.9 })
reportShare('Fires on hard negatives', utterances, (row) => isEnglish(row) && row.hard, fires, { most: 0.01 })
reportShare('Fires on other requests', utterances, (row) => isEnglish(row) && !row.interrupt && !row.hard, fires, {
  most: 0.003,
})
reportShare('Fires on chat', chat, () => true, fires, { most: 0.015 })
reportShare('Other languages: stops caught', utterances, (row) => !isEnglish(row) && row.interrupt, fires, {
  least: 0.5,
})
reportShare('Other languages: fires on requests', utterances, (row) => !isEnglish(row) && !row.interrupt, fires, {
  most: 0.02,
})

const isRight = ({ plan, reply, relation }: Correction): boolean => judgeRelation(plan, reply) === relation
console.log('Relation, on held-back rows')
reportShare('Right', corrections, () => true, isRight, { least: 0.9 })
reportShare(
  'Corrections let through',
  corrections,
  ({ relation }) => relation === 'change',
  (row) => !isRight(row),
  { most: 0.01 },
)

const labelled =
  (...labels: AgentTalk['label'][]) =>
  ({ label }: AgentTalk): boolean =>
    labels.includes(label)
const relationsOf = ({ text }: AgentTalk): string[] => PLANS_OF_AGENTS.map((plan) => judgeRelation(plan, text))
console.log('Talk to working agents, on held-back rows')
reportShare('Stops caught', talk, labelled('stop'), fires, { least: 0.7 })
reportShare('Needless stops', talk, labelled('go', 'other'), fires, { most: 0.01 })
reportShare('Fires on all but stops', talk, labelled('go', 'other', 'correction'), fires, { most: 0.01 })
reportShare('Go-aheads known, before an edit', talk, labelled('go'), (row) => relationsOf(row)[0] === 'assent', {
  least: 0.4,
})
reportShare(
  'Go-aheads known, before any plan',
  talk,
  labelled('go'),
  (row) => relationsOf(row).every((each) => each === 'assent'),
  { least: 0.4 },
)
reportShare(
  'Corrections let through',
  talk,
  labelled('correction'),
  (row) => relationsOf(row).some((each) => each !== 'change'),
  { most: 0 },
)

console.log('Pause, each room judged by a model fitted without it')
const curves = crossValidate(whole(rooms), games)
const twoPlaces = (value: number): string => value.toFixed(2)
const describe = ({ chosen, messages }: typeof curves.rooms): string =>
  `${messages} messages, wait ${(chosen.waitMs / 1000).toFixed(1)} s, split ${percent(chosen.split)}`
report('Chat rooms: score', curves.rooms.chosen.score, { most: 0.7 }, twoPlaces, describe(curves.rooms))
report('Chat rooms: gaps split', curves.rooms.chosen.split, { most: 0.6 }, percent)
report('Game chat: score', curves.games.chosen.score, { most: 1.05 }, twoPlaces, describe(curves.games))
for (const room of curves.eachRoom)
  console.log(`    ${room.name.padEnd(34)}${twoPlaces(room.chosen.score).padStart(6)}  ${describe(room)}`)

writeFileSync(plotPath, plot([curves.rooms, curves.games]))
console.log(`Drew ${plotPath}`)
