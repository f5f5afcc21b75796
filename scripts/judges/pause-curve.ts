import { bestWindowMs, type PauseModel } from '../../src/judges/pause/model.ts'
import { type Chat, roomOf } from './data.ts'
import { fitPauseModel } from './pause-fit.ts'
import { type Example, examplesOf, type Outcome, outcomeOf, scoreOf } from './pause-score.ts'

export interface Curve {
  name: string
  messages: number
  /** With the patience that training chose. */
  chosen: Outcome & { score: number }
  /** From little patience to much. */
  judge: Outcome[]
  timer: Outcome[]
}

interface Fold {
  room: string
  rooms: Example[]
  games: Example[]
}

const PATIENCE_FACTORS = [0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1, 1.2, 1.5, 2, 3, 5, 10]
const TIMER_SECONDS = Array.from({ length: 19 }, (_, index) => index + 2)

/** Each room, with a share of the games, is judged by a model that was fitted, patience and all, to the others. */
export function crossValidate(rooms: Chat[], games: Chat[]): { rooms: Curve; games: Curve; eachRoom: Curve[] } {
  const byRoom = [...Map.groupBy(rooms, roomOf)]
  const folds = byRoom.map(([room, chats], index): Fold => {
    const share = games.filter((_, game) => game % byRoom.length === index)
    return { room, rooms: examplesOf(chats), games: examplesOf(share) }
  })
  const models = new Map<Example, PauseModel>()
  for (const fold of folds) {
    const others = folds.filter((other) => other !== fold)
    const model = fitPauseModel(
      others.flatMap(({ rooms }) => rooms),
      others.flatMap(({ games }) => games),
    )
    for (const example of [...fold.rooms, ...fold.games]) models.set(example, model)
  }
  return {
    rooms: curveOf(
      'Chat rooms',
      folds.flatMap(({ rooms }) => rooms),
      models,
    ),
    games: curveOf(
      'Game chat',
      folds.flatMap(({ games }) => games),
      models,
    ),
    eachRoom: folds.map((fold) => curveOf(fold.room, fold.rooms, models)),
  }
}

function curveOf(name: string, examples: Example[], models: Map<Example, PauseModel>): Curve {
  const outcomeWith = (factor: number): Outcome =>
    outcomeOf(examples, (example) => {
      const model = models.get(example)
      if (!model) throw new Error('An example belongs to no fold.')
      return bestWindowMs({ ...model, patienceSeconds: model.patienceSeconds * factor }, example.features)
    })
  const chosen = outcomeWith(1)
  return {
    name,
    messages: examples.length,
    chosen: { ...chosen, score: scoreOf(examples, chosen) },
    judge: PATIENCE_FACTORS.map(outcomeWith),
    timer: TIMER_SECONDS.map((seconds) => outcomeOf(examples, () => seconds * 1000)),
  }
}
