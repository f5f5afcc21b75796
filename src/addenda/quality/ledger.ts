import { DAY_MS, toIso } from '../../core/time.ts'
import type { Commit } from '../../runtime/plugins/hooks.ts'
import type { PluginHost } from '../../runtime/plugins/plugin.ts'
import type { RecordChange, Store } from '../../stores/store.ts'
import { addendaState } from '../extension/state.ts'
import { MESSAGES } from '../format/contract.ts'
import { shifted } from '../utility.ts'
import { adviceFor, type BrokenRule, figuresOf, type QualityCounts, type QualityReport, TARGETS } from './report.ts'

const dayOf = (iso: string): string => iso.slice(0, 'YYYY-MM-DD'.length)
const spaceOf = (day: string): string => `addenda/${day}`

type QualityRecord = Partial<QualityCounts> & { rules?: (keyof typeof MESSAGES)[] }

/** A session's counts and broken rules for the day, and each rating under its addendum's day. A later record replaces an earlier. */
export function qualityRecords({ events, state }: Commit): RecordChange[] {
  const sessionId = state.id
  const addenda = addendaState.of(state)
  return events.flatMap((event): RecordChange[] => {
    if (event.type === 'addenda_considered' && addenda.tally) {
      const { day, ...counts } = addenda.tally
      const { turnId, violations: rules } = event
      const place = { space: spaceOf(day), sessionId }
      const broken = rules ? [{ ...place, key: `broken ${turnId} ${sessionId}`, value: { rules } }] : []
      return [{ ...place, key: `replies ${sessionId}`, value: counts }, ...broken]
    }
    if (event.type !== 'addendum_rated' || (event.rating !== 'useful' && event.rating !== 'not_useful')) return []
    const value = { [event.rating === 'useful' ? 'useful' : 'notUseful']: 1 }
    return [{ space: spaceOf(dayOf(event.shownAt)), key: `${event.addendumId} ${sessionId}`, sessionId, value }]
  })
}

async function readDays(
  store: Store,
  nowMs: number,
  count: number,
): Promise<Pick<QualityReport, 'days' | 'brokenRules'>> {
  const days: QualityReport['days'] = []
  const broken = new Map<string, BrokenRule>()
  for (let ago = count - 1; ago >= 0; ago--) {
    const day = dayOf(toIso(nowMs - ago * DAY_MS))
    const entries = (await store.records(spaceOf(day))).map(({ value }) => value as QualityRecord)
    days.push({ day, ...figuresOf(entries) })
    for (const rule of entries.flatMap(({ rules = [] }) => rules))
      broken.set(rule, { rule, message: MESSAGES[rule], replies: (broken.get(rule)?.replies ?? 0) + 1 })
  }
  return { days, brokenRules: [...broken.values()].sort((a, b) => b.replies - a.replies) }
}

/** `since` is the day of the last change: only later replies say what it did. */
type Tuning = { offset: number; since: string }

const TUNING = { space: 'addenda', key: 'tuning' }
const STEPS = { raise: 0.03, lower: -0.03, keep: 0, wait: 0 }
const MOST_OFFSET = 0.15
const TUNING_DAYS = 14

/** Reports on quality, and with `autoTune` moves the thresholds, by one step a day at most. */
export class Ledger {
  readonly #host: PluginHost
  #today: { day: string; offset: Promise<number> } | undefined

  constructor(host: PluginHost) {
    this.#host = host
  }

  async offset(): Promise<number> {
    const { config, clock } = this.#host
    if (!config.addenda.autoTune) return 0
    const day = dayOf(toIso(clock.now()))
    if (this.#today?.day !== day) this.#today = { day, offset: this.#tune(day) }
    return this.#today.offset.catch((error: unknown) => {
      this.#today = undefined
      throw error
    })
  }

  async report(dayCount: number): Promise<QualityReport> {
    const { store, clock, config } = this.#host
    const { days, brokenRules } = await readDays(store, clock.now(), dayCount)
    const total = figuresOf(days)
    const offset = await this.offset()
    const { thresholds, autoTune } = config.addenda
    return {
      days,
      total,
      brokenRules,
      targets: TARGETS,
      advice: adviceFor(total),
      thresholds: shifted(thresholds, offset),
      autoTune,
      offset,
    }
  }

  async #tune(today: string): Promise<number> {
    const { store, clock } = this.#host
    const [record] = await store.records(TUNING.space, TUNING.key)
    const { offset, since } = (record?.value ?? { offset: 0, since: '' }) as Tuning
    const { days } = await readDays(store, clock.now() - DAY_MS, TUNING_DAYS)
    const step = STEPS[adviceFor(figuresOf(days.filter(({ day }) => day >= since))).direction]
    const next = Math.min(MOST_OFFSET, Math.max(-MOST_OFFSET, Math.round((offset + step) * 100) / 100))
    if (next !== offset) await store.putRecords([{ ...TUNING, value: { offset: next, since: today } }])
    return next
  }
}
