import { DAY_MS } from '../../core/time.ts'

/** What a wall clock shows, as the milliseconds at which a clock in UTC shows the same. Rules count in these. */
export type WallMs = number

/** A date or a time as the file has it, before any zone is applied. */
export interface Written {
  wallMs: WallMs
  isDate: boolean
  isUtc: boolean
}

const TIME = /^(\d{4})-?(\d\d)-?(\d\d)(?:T(\d\d):?(\d\d)(?::?(\d\d))?(Z)?)?$/i

/** Undefined if it is none, as the 32nd of a month is. */
export function readWritten(text: string): Written | undefined {
  const [, year, month, day, hour, minute = '00', second = '00', utc] = TIME.exec(text.trim()) ?? []
  const wallMs = Date.parse(`${year}-${month}-${day}T${hour ?? '00'}:${minute}:${second}Z`)
  const isReal = new Date(`${year}-${month}-${day}`).getUTCDate() === Number(day) && !Number.isNaN(wallMs)
  return isReal ? { wallMs, isDate: hour === undefined, isUtc: utc !== undefined } : undefined
}

export const midnightOf = (wallMs: WallMs): WallMs => Math.floor(wallMs / DAY_MS) * DAY_MS

/** As `YYYYMMDDTHHMMSS`. */
export const compact = (wallMs: WallMs): string => new Date(wallMs).toISOString().replace(/[-:]|\..*/g, '')
