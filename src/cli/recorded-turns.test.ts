import { expect, test } from 'vitest'
import { doubtsAbout, tidied } from './recorded-turns.ts'

const said = (at: string | number, role = 'user') =>
  tidied([{ id: 'a', turns: [{ at, role, text: '' }] }], 'Asia/Tokyo')
const MIDNIGHT = Date.parse('2030-01-07T00:00Z')

test.each([
  MIDNIGHT,
  '2030-01-07 09:00',
  '2030-01-07T02:00+02:00',
  '2030-01-07 02:00:00 +0200',
  '2030-01-07 02:00:00+02',
  '2030-01-07 00:00:00 UTC',
  'Mon, 07 Jan 2030 00:00:00 GMT',
])("%s is read by its offset, or else in the config's zone", (at) => {
  expect(said(at, ' User ')[0].turns).toEqual([{ at: MIDNIGHT, role: 'user', text: '' }])
})

test('a date that could be read two ways is refused', () => {
  expect(() => said('01/02/2030')).toThrow('a, turn 0: "01/02/2030" is no ISO time')
})

test('what would mislead is pointed out', () => {
  expect(doubtsAbout(said(MIDNIGHT, 'system'))).toEqual([])
  expect(doubtsAbout([])).toEqual(['The file holds no turns.'])
  expect(doubtsAbout(said(MIDNIGHT / 1000, 'Human'))).toEqual([
    expect.stringContaining('1 turn by "human"'),
    expect.stringContaining('seconds'),
  ])
})
