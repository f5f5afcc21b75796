import { expect, test } from 'vitest'
import { parseConfig } from '../config/index.ts'
import { localTime, nextActiveMs } from './active-hours.ts'

const hoursOf = (activeHours) => parseConfig({ questions: { activeHours } }).questions.activeHours

test.each([
  ['08:00-22:00', '2030-01-01T08:00+01:00', '2030-01-01T08:00+01:00'],
  ['08:00-22:00', '2030-01-01T21:59+01:00', '2030-01-01T21:59+01:00'],
  ['08:00-22:00', '2030-01-01T22:00+01:00', '2030-01-02T08:00+01:00'],
  ['08:00-22:00', '2030-03-30T23:00+01:00', '2030-03-31T08:00+02:00'],
  ['08:00-22:00', '2030-10-26T23:00+02:00', '2030-10-27T08:00+01:00'],
  ['02:30-09:00', '2030-03-31T01:00+01:00', '2030-03-31T03:30+02:00'],
  ['22:00-06:00', '2030-01-01T03:00+01:00', '2030-01-01T03:00+01:00'],
  ['22:00-06:00', '2030-01-01T06:00+01:00', '2030-01-01T22:00+01:00'],
  ['Mon-Fri 9:00–17:30', '2030-01-04T18:00+01:00', '2030-01-07T09:00+01:00'],
  ['22:00-06:00 fri', '2030-01-05T05:00+01:00', '2030-01-05T05:00+01:00'],
  ['sat-mon, wed 10:00-11:00', '2030-01-01T10:00+01:00', '2030-01-02T10:00+01:00'],
  ['always', '2030-01-01T23:59:59+01:00', '2030-01-01T23:59:59+01:00'],
])('%s at %s is next active at %s', (hours, now, next) => {
  expect(nextActiveMs(Date.parse(now), hoursOf(hours), 'Europe/Madrid')).toBe(Date.parse(next))
})

test.each(['8-22', '08:00-25:00', '08:60-09:00', 'weekdays 08:00-09:00', 8])('%j is refused', (hours) => {
  expect(() => hoursOf(hours)).toThrow(/questions.activeHours: expected hours such as/)
})

test('a time is told in a zone that is an abbreviation', () => {
  expect(localTime(Date.parse('2030-01-01T17:00Z'), 'PST')).toBe('2030-01-01T09:00:00-08:00')
})
