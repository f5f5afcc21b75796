import { STRATEGIES } from '../../src/core/vocabulary.ts'
import type { Config } from '../../src/index.ts'
import { Dice } from './dice.ts'

export const UNDO_WINDOW_MS = 7000

const MOVES = {
  say: 12,
  correct: 4,
  assent: 3,
  typeStop: 1,
  redirect: 1,
  typeCode: 2,
  resend: 1,
  edit: 1,
  withdraw: 1,
  release: 2,
  typing: 2,
  approve: 4,
  reject: 1,
  answer: 2,
  stop: 1,
  retry: 2,
  setMode: 1,
  conclude: 1,
}

const FAULTS = { none: 60, crash: 2, crashAtCommit: 3, shutdown: 1, failCommits: 2, freeze: 1, jumpClock: 1 }
const CLUSTER_FAULTS = { ...FAULTS, freeze: 3, disconnect: 2, loseAnswer: 3 }

const DEEDS = { reply: 4, propose: 8, ask: 1, permit: 1, recommend: 1, throw: 1, hang: 1 }

const DESK_MOVES = { takeOver: 2, giveBack: 1, leaveNote: 1 }
const DESK_DEEDS = { consult: 1, requestPerson: 1 }
/** What a step does while an approval waits. With `usual` it is any of the other deeds. */
const MEANWHILE_DEEDS = { usual: 3, reply: 3, lookUp: 2, repeat: 2, replace: 2, withdraw: 1, throw: 1 }

const EDGE_MOVES = { pause: 2, resume: 1, revoke: 1, setMode: 2, sendSlowly: 2, guessStop: 2, stopUnstored: 1 }
const EDGE_FAULTS = { changePreview: 4, changeGate: 4, release: 2, jumpClock: 4, backup: 3, restore: 2 }

/** A message that was sent slowly makes the move `arrive` by itself. */
export type Move = keyof typeof MOVES | keyof typeof DESK_MOVES | keyof typeof EDGE_MOVES | 'arrive'
export type Fault = keyof typeof CLUSTER_FAULTS | keyof typeof EDGE_FAULTS
export type Plan = ReturnType<typeof planOf>

/** Half of the runs are at a support desk, where staff step in and customers talk while an approval waits. */
function deskOf(seed: number) {
  const dice = new Dice(seed, 20)
  if (dice.chance(0.5)) return undefined
  return {
    /** How much of the talking is one customer's. */
    customerShare: dice.pick([0.3, 0.8, 1]),
    hasNamesakes: dice.chance(0.3),
    hasAddenda: dice.chance(0.3),
    isReadBack: dice.chance(0.25),
    moves: dice.skewed(DESK_MOVES, 'giveBack'),
    deeds: dice.skewed(DESK_DEEDS, 'consult'),
    meanwhileDeeds: dice.skewed(MEANWHILE_DEEDS, 'reply'),
  }
}

/** In half of the runs the world changes under what waits: tools, consent, the clock, the store and what may be spent. */
function edgesOf(seed: number, nodes: number) {
  const dice = new Dice(seed, 28)
  if (dice.chance(0.5)) return undefined
  const budget = (...tokens: number[]) => (dice.chance(0.25) ? { tokens: dice.pick(tokens) } : {})
  return {
    moves: dice.skewed(EDGE_MOVES, 'resume'),
    faults: { ...dice.skewed(EDGE_FAULTS, 'backup'), ...(nodes > 1 && { backup: 0, restore: 0 }) },
    steps: dice.pick([2, 4, 12]),
    budgets: { turn: budget(100, 300), session: budget(300, 800), participantDay: budget(100, 400) },
    /** Whether the agent keeps proposing the same few calls, so that allowances come to matter. */
    isRepetitive: dice.chance(0.3),
  }
}

/** What a seed's run is made of. */
export function planOf(seed: number) {
  const dice = new Dice(seed, 0)
  const strategy = () => (dice.chance(0.3) ? dice.pick(STRATEGIES) : undefined)
  const config = {
    mode: dice.pick(['normal', 'normal', 'normal', 'auto', 'guided']),
    timeZone: 'UTC',
    whileBusy: strategy(),
    batch: { window: dice.pick(['1s', '3s', '10s']), maxWait: dice.pick(['12s', '60s']), adaptive: false },
    undo: { window: `${UNDO_WINDOW_MS}ms` },
    limits: { steps: dice.pick([4, 12]), undelivered: dice.pick([4, 1000, 1000]), stepTime: '40s', toolTime: '40s' },
  } satisfies Config
  const nodes = dice.chance(0.2) ? dice.pick([2, 2, 3]) : 1
  const desk = deskOf(seed)
  const edges = edgesOf(seed, nodes)
  return {
    seed,
    desk,
    edges,
    nodes,
    config: { ...config, budgets: edges?.budgets, limits: { ...config.limits, ...(edges && { steps: edges.steps }) } },
    sessions: dice.pick([1, 1, 1, 2]),
    length: dice.chance(0.03) ? 80 : dice.pick([6, 10, 14, 20]),
    /** Reading a session back in every way costs more than playing it, so only some runs do. */
    isReadBack: dice.chance(0.2) || desk?.isReadBack === true,
    /** How many of the four people take part. */
    crowd: dice.pick([1, 2, 2, 4]),
    channel: dice.chance(0.15) ? { streams: dice.chance(0.3), hearsEveryReply: dice.chance(0.7) } : undefined,
    agent: { whileBusy: strategy(), runsOwnTools: dice.chance(0.1) },
    hasSlowJudges: dice.chance(0.4),
    losesNews: dice.chance(0.5),
    hasSlowStore: dice.chance(0.5),
    moves: { ...dice.skewed(MOVES, 'say'), ...desk?.moves, ...edges?.moves } as Record<Move, number>,
    deeds: { ...dice.skewed(DEEDS, 'reply'), ...desk?.deeds },
    faults: {
      ...dice.skewed(nodes > 1 ? CLUSTER_FAULTS : { ...FAULTS, disconnect: 0, loseAnswer: 0 }, 'none'),
      ...edges?.faults,
    } as Record<Fault, number>,
  }
}
