// Fits the sentence classifier to the labelled data and writes its weights: node scripts/addenda/train.ts
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DATA } from './corpus.ts'
import { examplesIn, fit } from './fit.ts'

const WEIGHTS = new URL('../../src/addenda/language/sentences.weights.json', import.meta.url)

const about = 'Written by scripts/addenda/train.ts from made-up, model-labelled sentences. Weights in log odds.'
const examples = examplesIn(join(DATA, 'training'))
writeFileSync(WEIGHTS, `${JSON.stringify({ about, weights: fit(examples) }).replaceAll('],"', '],\n"')}\n`)
console.log(`Wrote the weights from ${examples.length} sentences to ${WEIGHTS.pathname}`)
