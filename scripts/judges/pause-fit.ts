import { bestWindowMs, logistic, type PauseModel } from '../../src/judges/pause/model.ts'
import { LONGEST_GAP_MS } from '../../src/judges/pause/pace.ts'
import { type Descent, descend } from '../descend.ts'
import { type Example, outcomeOf } from './pause-score.ts'

/** A word gets a weight only if it is this common, which also keeps names out of the file. */
const LEAST_USES = 50
/** How hard weights are drawn to zero. */
const SHRINKAGE = { word: 25, other: 6 }
const SPREAD = 0.55
/** Near what a fixed window of 10 s splits, so that the gain is all in the wait. */
const SPLIT_AIMED_AT = 0.52

type Slope = Descent<Example>['slope']

/** Fits both regressions to all the examples, and the patience to the rooms. The same data gives the same model. */
export function fitPauseModel(rooms: readonly Example[], games: readonly Example[]): PauseModel {
  const examples = [...rooms, ...games]
  const names = commonFeatures(examples)
  const more = descend(examples, { names, slope: moreSlope, shrinkageOf })
  const followed = examples.filter(({ gapMs }) => gapMs !== undefined)
  const gap = descend(followed, { names, slope: gapSlope, shrinkageOf })
  const weights = Object.fromEntries(names.map((name, index) => [name, [round(more[index]), round(gap[index])]]))
  return withPatience({ patienceSeconds: 0, spread: SPREAD, weights }, rooms)
}

const moreSlope: Slope = (sum, { gapMs }) => logistic(sum) - Number(gapMs !== undefined)

/** Of the negative log likelihood of a log-logistic gap, given that it ended within the burst. */
const gapSlope: Slope = (sum, { gapMs = 0 }) => {
  const above = (ms: number): number => 1 - logistic((Math.log(Math.max(ms, 1000) / 1000) - sum) / SPREAD)
  return (2 * above(gapMs) - 1 - above(LONGEST_GAP_MS)) / SPREAD
}

const isWord = (name: string): boolean => name.includes('word: ')

function commonFeatures(examples: readonly Example[]): string[] {
  const uses = Map.groupBy(
    examples.flatMap(({ features }) => [...features.keys()]),
    (name) => name,
  )
  const names = [...uses].filter(([name, { length }]) => !isWord(name) || length >= LEAST_USES).map(([name]) => name)
  return names.sort().sort((a, b) => Number(isWord(a)) - Number(isWord(b)))
}

const shrinkageOf = (name: string): number => (name === 'always' ? 0 : isWord(name) ? SHRINKAGE.word : SHRINKAGE.other)

function withPatience(model: PauseModel, examples: readonly Example[]): PauseModel {
  let [low, high] = [1, 200]
  while (high - low > 0.1) {
    const patienceSeconds = (low + high) / 2
    const { split } = outcomeOf(examples, ({ features }) => bestWindowMs({ ...model, patienceSeconds }, features))
    if (split > SPLIT_AIMED_AT) low = patienceSeconds
    else high = patienceSeconds
  }
  return { ...model, patienceSeconds: Math.round(high * 10) / 10 }
}

const round = (weight = 0): number => Math.round(weight * 100) / 100 || 0
