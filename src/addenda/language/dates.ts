import { casual, GB, type ParsedResult } from 'chrono-node/en'
import { Temporal } from 'temporal-polyfill'
import { DAY_MS, inZone } from '../time.ts'
import { withTimesInFull } from './short-times.ts'

export interface Due {
  ms: number
  /** Whether it names a day. "Next week" doesn't. */
  exact: boolean
}

/** The date parser also reads "sat", "may" and "a second" as times, so one of these must be there. */
const NAMES_A_TIME =
  /\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:on|by|next|this) (?:mon|tues?|wed|thu(?:rs)?|fri|sat|sun)|today|tonight|tomorrow|this (?:evening|afternoon)|weekend|(?:next|this|the) (?:week|month)|in (?:\w+ ){1,3}(?:day|week|month)s?|\d\d?(?:st|nd|rd|th)|\d{4}-\d\d-\d\d|(?:on|by|due) \d\d?\/\d\d?|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d|(?:in|by|before) (?:jan|febr|march|april|may\b|june|july|aug|sept|octo|nove|dece)|\d\d? (?:of )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))/i
const LOOKS_BACK = /\b(?:last|not|not on|since|from|every|each|ago|yesterday)\s*$|^(?:last|past)\b|\bago$/i
/** "She hasn't eaten in two days" counts backwards. */
const NOT_SINCE = /\bha(?:s|ve|d)(?: not|n['’]?t)\b[^,.]*$/i
const DAY_OF_MONTH =
  /\b(?:(?:on|by|before|due|until|till?|(?:mon|tues|wednes|thurs|fri|satur|sun)day,?)(?: the)?|(?:is|for|to) the) (\d\d?)(?:st|nd|rd|th)\b(?! (?:floor|time|try|grade|line|street|st|ave|avenue|birthday)\b)/i
/** The parser would take each of these for the weekday that comes next. */
const SOME_OTHER_WEEK =
  /\b(?:first|second|third|fourth|last|\d(?:st|nd|rd|th)) \w+day (?:of|in)\b|\wday the (?!\w*(?:north|south|month|health)\b)[a-z-]+th\b|\bweek after\b|\wday week\b|\b(?:that|mothering|easter|palm) \w+day\b|\bon the \w+day\b/i
/** In "19 December, second leg" or "5 Dec, 20 people", the parser would read on into the next number. */
const RUNS_ON =
  /(\b\d\d?(?:st|nd|rd|th)? (?:of )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*),? (?=(?:first|second|third|[a-z]+th)\b|\d{1,3}\b(?![:.]\d| ?[ap]\.?m\b))/gi
const LIMITS = /\b(?:by|before|due)(?: on)? $/i
const END_OF = /\b(?:end of (?:the |this )?|this )(week|month)\b/i

/** A day without a time ends at its last minute. */
const END_OF_DAY = { hour: 23, minute: 59 }

function fromParser({ start, text }: ParsedResult, timeZone: string): Due {
  const part = (name: 'year' | 'month' | 'day' | 'hour' | 'minute'): number => start.get(name) ?? 0
  const hasTime = start.isCertain('hour')
  // Nobody means three in the morning by "at 3".
  const isAfternoon = !start.isCertain('meridiem') && part('hour') > 0 && part('hour') < 7
  const time = hasTime ? { hour: part('hour') + (isAfternoon ? 12 : 0), minute: part('minute') } : END_OF_DAY
  const local = Temporal.PlainDateTime.from({ year: part('year'), month: part('month'), day: part('day'), ...time })
  const statesZone = hasTime && start.isCertain('timezoneOffset') && !/^in\b/i.test(text)
  return {
    ms: statesZone ? start.date().getTime() : local.toZonedDateTime(timeZone).epochMilliseconds,
    exact: start.isCertain('weekday')
      ? !/weekend/i.test(text)
      : start.isCertain('day') && !/week|month|few|couple/i.test(text),
  }
}

function liesAhead({ text, index }: ParsedResult, sentence: string): boolean {
  const before = sentence.slice(0, index)
  const looksBack = LOOKS_BACK.test(before) || LOOKS_BACK.test(text) || (/^in\b/i.test(text) && NOT_SINCE.test(before))
  const isSpan = END_OF.test(text) || /^the (?:week|month)$/i.test(text)
  return NAMES_A_TIME.test(before.slice(-4) + text) && !looksBack && !isSpan
}

/** The time to come that a sentence names, as its writer meant it when and where they wrote it. */
export function dueIn(text: string, writtenMs: number, timeZone: string): Due | undefined {
  // Midnight ends the day that it is named with, as a day without a time does.
  const sentence = withTimesInFull(text)
    .replace(/(?: at)? midnight\b/gi, '')
    .replace(RUNS_ON, '$1; ')
  if (!NAMES_A_TIME.test(sentence) || SOME_OTHER_WEEK.test(sentence)) return undefined
  const written = inZone(writtenMs, timeZone)
  const reference = { instant: new Date(writtenMs), timezone: written.offsetNanoseconds / 60e9 }
  const parser = timeZone.startsWith('America/') || timeZone === 'UTC' ? casual : GB
  const today = written.with(END_OF_DAY)
  const day = Number(DAY_OF_MONTH.exec(sentence)?.[1])
  const dayOfMonth = (months: number): Due => ({
    ms: today.add({ months }).with({ day }).epochMilliseconds,
    exact: true,
  })
  const isDay = day >= 1 && day <= 31
  if (isDay && /\bnext month\b/i.test(sentence)) return dayOfMonth(1)

  const found = parser
    .parse(sentence, reference, { forwardDate: true })
    .filter((result) => liesAhead(result, sentence))
    // In "Friday the 15th", the number says which Friday.
    .filter(({ start }) => !isDay || start.isCertain('day') || start.get('day') === day)
    .map((result) => ({ due: fromParser(result, timeZone), isLimit: LIMITS.test(sentence.slice(0, result.index)) }))
    .filter(({ due: { ms } }) => ms > writtenMs && ms < writtenMs + 330 * DAY_MS)
  const meant = found.find(({ isLimit }) => isLimit) ?? found.at(-1)
  // Beside another day of the month, nobody could tell which of them "that is in 3 days" means.
  if (meant && isDay && !meant.isLimit && inZone(meant.due.ms, timeZone).day !== day)
    return { ...meant.due, exact: false }
  if (meant) return meant.due
  if (isDay) return dayOfMonth(day < today.day ? 1 : 0)
  const unit = END_OF.exec(sentence)?.[1]?.toLowerCase()
  const days = unit === 'week' ? 7 - today.dayOfWeek : today.daysInMonth - today.day
  return unit ? { ms: today.add({ days }).epochMilliseconds, exact: false } : undefined
}
