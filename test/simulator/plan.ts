import type { Config, Strategy } from '../../src/index.ts'
import { Dice } from './dice.ts'

export const UNDO_WINDOW_MS = 7000
export const EDIT_LAPSE_MS = 90_000
export const STRATEGIES = ['queue', 'extend', 'restart', 'parallel'] as const satisfies Strategy[]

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

const STEP_KINDS = { reply: 4, propose: 8, ask: 1, permit: 1, recommend: 1, throw: 1, hang: 1 }

const DESK_MOVES = { takeOver: 2, giveBack: 1, leaveNote: 1 }
const DESK_STEP_KINDS = { consult: 1, requestPerson: 1 }
/** What a step does while an approval waits. With `usual` it is any of the other stepKinds. */
const MEANWHILE_STEP_KINDS = { usual: 3, reply: 3, lookUp: 2, repeat: 2, replace: 2, withdraw: 1, throw: 1 }

const CHANGE_MOVES = { pause: 2, resume: 1, revoke: 1, setMode: 2, sendSlowly: 2, guessStop: 2, stopUnstored: 1 }
/** An upgrade is a restart after which a tool has another gate. */
const CHANGE_FAULTS = { changePreview: 4, changeGate: 4, upgrade: 2, jumpClock: 4, backup: 3, restore: 2 }

const WAKE_MOVES = { setWake: 7, cancelWake: 2 }
const WAKE_STEP_KINDS = { setWake: 3, cancelWake: 1 }
const EDITING_MOVES = { startEditing: 7, endEditing: 2, edit: 2 }
const FORK_MOVES = { fork: 4 }
const DELETION_MOVES = { delete: 3 }

/** What can become of a request to the chat service. `dropPost` fails without saying whether it was taken. */
const CHAT_FAULTS = { none: 40, refusePost: 2, dropPost: 2, limitRate: 2, loseConfirmation: 3, crashAtPost: 1 }

/** A message that was sent slowly makes the move `arrive` by itself. */
export type Move =
  | keyof (typeof MOVES & typeof DESK_MOVES & typeof CHANGE_MOVES & typeof WAKE_MOVES & typeof EDITING_MOVES)
  | keyof (typeof FORK_MOVES & typeof DELETION_MOVES)
  | 'arrive'
export type Fault = keyof (typeof CLUSTER_FAULTS & typeof CHANGE_FAULTS & typeof CHAT_FAULTS)
type StepKind = keyof (typeof STEP_KINDS & typeof DESK_STEP_KINDS & typeof WAKE_STEP_KINDS)
export type Plan = ReturnType<typeof planOf>
export type ChatPlan = NonNullable<Plan['chat']>

/** The moves that send a message which the agent may get. */
export const SENDING: Move[] = [
  'say',
  'correct',
  'assent',
  'typeStop',
  'guessStop',
  'redirect',
  'typeCode',
  'resend',
  'arrive',
]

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
    stepKinds: dice.skewed(DESK_STEP_KINDS, 'consult'),
    meanwhileStepKinds: dice.skewed(MEANWHILE_STEP_KINDS, 'reply'),
  }
}

/** In half of the runs the world changes under what waits: tools, consent, the clock, the store and what may be spent. */
function changesOf(seed: number, hasBackups: boolean) {
  const dice = new Dice(seed, 28)
  if (dice.chance(0.5)) return undefined
  const budget = (...tokens: number[]) => (dice.chance(0.25) ? { tokens: dice.pick(tokens) } : {})
  return {
    moves: dice.skewed(CHANGE_MOVES, 'resume'),
    faults: { ...dice.skewed(CHANGE_FAULTS, 'backup'), ...(!hasBackups && { backup: 0, restore: 0 }) },
    steps: dice.pick([2, 4, 12]),
    budgets: { turn: budget(100, 300), session: budget(300, 800), participantDay: budget(100, 400) },
    /** Whether the agent keeps proposing the same few calls, so that allowances come to matter. */
    isRepetitive: dice.chance(0.3),
  }
}

/** In some runs the sessions are threads of a chat app. */
function chatOf(seed: number) {
  const dice = new Dice(seed, 30)
  if (!dice.chance(0.15)) return undefined
  return {
    /** Whether a thread is one participant's direct conversation. */
    isDirect: dice.chance(0.3),
    hearsEveryReply: dice.chance(0.7),
    /** Whether the service takes a post only once for each idempotency key. */
    hasKeys: dice.chance(0.5),
    hasHome: dice.chance(0.3),
    drafts: dice.pick(['none', 'none', 'none', 'edit', 'stream']),
    partChars: dice.pick([12, 4000, 4000, 4000]),
    gapMs: dice.pick([0, 0, 1000]),
    faults: dice.skewed(CHAT_FAULTS, 'none'),
  }
}

function wakesOf(seed: number, servers: number) {
  const dice = new Dice(seed, 31)
  if (!dice.chance(0.2)) return undefined
  const delaysMs = [0, 1000, 3000, 7000, 10_000, 30_000, 70_000]
  // The servers of a cluster poll each second, so they are given no hours to wait through.
  return { delaysMs: servers > 1 ? delaysMs : [...delaysMs, 2 * 3_600_000, 3 * 24 * 3_600_000] }
}

/** What a seed's run is made of. */
export function planOf(seed: number) {
  const dice = new Dice(seed, 0)
  const strategy = () => (dice.chance(0.3) ? dice.pick(STRATEGIES) : undefined)
  const config = {
    mode: dice.pick(['normal', 'normal', 'normal', 'auto', 'guided']),
    questions: { approvalsAfter: '10s', activeHours: '00:00-24:00' },
    whileBusy: strategy(),
    batch: { window: dice.pick(['1s', '3s', '10s']), maxWait: dice.pick(['12s', '60s']), adaptive: false },
    undo: { window: `${UNDO_WINDOW_MS}ms` },
    limits: { steps: dice.pick([4, 12]), undelivered: dice.pick([4, 1000, 1000]), stepTime: '40s', toolTime: '40s' },
  } satisfies Config
  const servers = dice.chance(0.2) ? dice.pick([2, 2, 3]) : 1
  const desk = deskOf(seed)
  const chat = chatOf(seed)
  const wakes = wakesOf(seed, servers)
  const hasEditing = new Dice(seed, 32).chance(0.2)
  const hasForks = new Dice(seed, 33).chance(0.12)
  const hasDeletions = new Dice(seed, 34).chance(chat ? 0.3 : 0.1)
  // A restore takes back the ledger of each session, but not which sessions there are, nor what a chat app shows.
  const changes = changesOf(seed, servers === 1 && !chat && !hasForks && !hasDeletions)
  return {
    seed,
    desk,
    changes,
    chat,
    wakes,
    hasEditing,
    hasForks,
    hasDeletions,
    servers,
    isCluster: servers > 1,
    config: {
      ...config,
      budgets: changes?.budgets,
      limits: { ...config.limits, ...(changes && { steps: changes.steps }) },
    },
    sessions: dice.pick([1, 1, 1, 2]),
    length: dice.chance(0.03) ? 80 : dice.pick([6, 10, 14, 20]),
    /** Reading a session back in every way costs more than playing it, so only some runs do. */
    isReadBack: dice.chance(0.2) || desk?.isReadBack === true,
    /** How many of the four people take part. */
    crowd: dice.pick([1, 2, 2, 4]),
    agent: { whileBusy: strategy(), runsOwnTools: dice.chance(0.1) },
    hasSlowJudges: dice.chance(0.4),
    losesNews: dice.chance(0.5),
    hasSlowStore: dice.chance(0.5),
    moves: {
      ...dice.skewed(MOVES, 'say'),
      ...desk?.moves,
      ...changes?.moves,
      ...(wakes && WAKE_MOVES),
      ...(hasEditing && EDITING_MOVES),
      ...(hasForks && FORK_MOVES),
      ...(hasDeletions && DELETION_MOVES),
    } as Record<Move, number>,
    stepKinds: { ...dice.skewed(STEP_KINDS, 'reply'), ...desk?.stepKinds, ...(wakes && WAKE_STEP_KINDS) } as Record<
      StepKind,
      number
    >,
    faults: {
      ...dice.skewed(servers > 1 ? CLUSTER_FAULTS : { ...FAULTS, disconnect: 0, loseAnswer: 0 }, 'none'),
      ...changes?.faults,
    } as Record<Fault, number>,
  }
}
