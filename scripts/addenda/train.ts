// Fits the sentence classifier to the labelled data and writes its weights: node scripts/addenda/train.ts FOLDER
import { writeFileSync } from 'node:fs'
import { exitWith } from '../judges/data.ts'
import { madeUpSentences } from './corpus.ts'
import { exampleOf, fit } from './fit.ts'
import { GITTER_CREDIT, gitterSentencesIn } from './gitter.ts'

const WEIGHTS = new URL('../../src/addenda/language/sentences.weights.json', import.meta.url)

const ABOUT = {
  about: 'Written by scripts/addenda/train.ts from model-labelled sentences. classifier.ts says what each row holds.',
  credit: [GITTER_CREDIT],
}

const folder = process.argv[2] ?? exitWith('Usage: node scripts/addenda/train.ts DATA_FOLDER')
const examples = [...madeUpSentences(), ...gitterSentencesIn(folder)].map(exampleOf)
const rowPerLine = JSON.stringify({ ...ABOUT, weights: fit(examples) }).replaceAll('],"', '],\n"')
writeFileSync(WEIGHTS, `${rowPerLine}\n`)
console.log(`Wrote the weights from ${examples.length} sentences to ${WEIGHTS.pathname}`)
