// Fits the pause judge to a data folder and writes its weights: node scripts/judges/train.ts FOLDER
import { writeFileSync } from 'node:fs'
import { exitWith, readData, whole } from './data.ts'
import { fitPauseModel } from './pause-fit.ts'
import { examplesOf } from './pause-score.ts'

const WEIGHTS = new URL('../../src/judges/pause/pause.weights.json', import.meta.url)

const ABOUT = {
  about:
    'Written by scripts/judges/train.ts. Each pair is the weight in the log odds that more is coming, and in the log of the seconds until it does.',
  credit: [
    'Trained on freeCodeCamp/gitter-history, copyright 2016 Free Code Camp, BSD-3-Clause.',
    'Trained on clp-research/meetup (Ilinykh, Zarrieß and Schlangen, 2019), copyright 2018 davidschlangen, BSD-3-Clause.',
  ],
}

const { rooms, games } = readData(process.argv[2] ?? exitWith('Usage: node scripts/judges/train.ts DATA_FOLDER'))
const model = fitPauseModel(examplesOf(whole(rooms)), examplesOf(games))
const pairsOnOneLine = JSON.stringify({ ...ABOUT, ...model }, null, 2).replace(
  /\[\s+([\d.-]+),\s+([\d.-]+)\s+\]/g,
  '[$1, $2]',
)
writeFileSync(WEIGHTS, `${pairsOnOneLine}\n`)
console.log(`Wrote ${Object.keys(model.weights).length} features to ${WEIGHTS.pathname}`)
