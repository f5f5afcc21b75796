const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' })
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' })
const DAY_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' })
const LIST = new Intl.ListFormat('en-GB')
const COUNT = new Intl.NumberFormat()

export function formatDuration(ms: number): string {
  if (ms <= 0) return '0s'
  if (ms < 1000) return `${Math.round(ms)}ms`
  if (ms < 9950) return `${Number((ms / 1000).toFixed(1))}s`
  const seconds = Math.round(ms / 1000)
  if (seconds < 60) return `${seconds}s`
  const minutes = Math.floor(seconds / 60)
  const [large, small] =
    minutes < 60 ? [`${minutes}m`, `${seconds % 60}s`] : [`${Math.floor(minutes / 60)}h`, `${minutes % 60}m`]
  return small.startsWith('0') ? large : `${large} ${small}`
}

export function formatMoment(at: string): string {
  const date = new Date(at)
  return (date.toDateString() === new Date().toDateString() ? TIME : DAY_AND_TIME).format(date)
}

export function formatAge(at: string, nowMs: number): string {
  const minutes = Math.floor((nowMs - Date.parse(at)) / 60_000)
  if (minutes < 1) return 'now'
  if (minutes < 60) return `${minutes}m`
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)}h` : DAY.format(new Date(at))
}

/** A calendar date, which is the same day in every time zone. */
export const formatDay = (day: string): string => DAY.format(new Date(`${day}T12:00`))

export const formatCount = (count: number, noun: string, plural = `${noun}s`): string =>
  `${COUNT.format(count)} ${count === 1 ? noun : plural}`

export const formatList = (items: string[]): string => LIST.format(items)

/** A step often costs a fraction of a cent. */
export const formatCost = (amount: number, currency: string): string =>
  amount.toLocaleString(undefined, { style: 'currency', currency, maximumFractionDigits: amount < 1 ? 4 : 2 })

export const formatShare = (share: number | null): string => (share === null ? '–' : `${Math.round(share * 100)}%`)

export const formatBytes = (bytes: number): string =>
  bytes < 2 ** 20 ? `${Math.ceil(bytes / 2 ** 10)} KiB` : `${Number((bytes / 2 ** 20).toFixed(1))} MiB`

/** `still_open` reads "Still open". */
export const formatName = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ')
