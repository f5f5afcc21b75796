import { expect, it } from 'vitest'
import { localTime } from '../../src/channels/active-hours.ts'

it('a time is told in a zone that is an abbreviation', () => {
  expect(localTime(Date.parse('2030-01-01T17:00Z'), 'PST')).toBe('2030-01-01T09:00:00-08:00')
})
