import { describe, expect, test } from 'vitest'
import { isBareAssent, isGentleStop, isStopPhrase, plainWords, readTypedApproval, withPlainDigits } from './phrases.ts'

describe('a stop phrase', () => {
  const configured = new Set([plainWords('¡Basta ya!')])

  test.each([
    'stop',
    ' STOP!! ',
    '/stop',
    'Hold-on…',
    'never mind.',
    'ＳＴＯＰ',
    '@bot stop',
    '<users/123> abort',
    'stop 🛑',
    'basta, ya',
    `stop${'!'.repeat(500)}`,
  ])('is %j', (text) => expect(isStopPhrase(text, configured)).toBe(true))

  test.each([
    "don't stop",
    'add a stop button',
    'cancel my order',
    'cancel',
    'stopwatch',
    'wait 5',
    'stop@example.com',
    '',
    '!!!',
    '@stop',
  ])('is not %j', (text) => expect(isStopPhrase(text, configured)).toBe(false))
})

describe('a gentle stop', () => {
  test.each([
    'wait',
    'Hold on!',
    'pause',
    'wait wait',
    'just a sec',
    'not yet',
    'Espera, espera',
    'подожди',
    '等一下',
    'ちょっと待って',
  ])('is %j', (text) => expect(isGentleStop(text)).toBe(true))

  test.each(['stop', 'abort', 'wait, stop', 'wait no', "wait, don't", 'espera, cancela', '等等 停', 'waiter', ''])(
    'is not %j',
    (text) => expect(isGentleStop(text)).toBe(false),
  )
})

describe('bare assent', () => {
  test.each([
    'yes',
    'Y',
    'Yes, go ahead!',
    'ok thanks',
    'please do it',
    "that's right",
    '👍',
    '👍🏽',
    '@bot yes',
    'approved',
  ])('is %j', (text) => expect(isBareAssent(text)).toBe(true))

  test.each(['yes?', 'yes but to Bob', 'ok wait', 'no', 'thanks', 'yes 2', 'ok 👎', 'not ok', 'yes, no', ''])(
    'is not %j',
    (text) => expect(isBareAssent(text)).toBe(false),
  )
})

describe('a typed approval', () => {
  test.each([
    ['approve 4821', 'approve', '4821', ''],
    ['  Approve #4821, thanks!', 'approve', '4821', ''],
    ['@bot, /approve: 4821', 'approve', '4821', ''],
    ['“approve 4821”', 'approve', '4821', ''],
    ['approve 48210', 'approve', '48210', ''],
    ['approve ５３１４', 'approve', '5314', ''],
    ['ａｐｐｒｏｖｅ　＃５３１４。', 'approve', '5314', ''],
    ['approve \u200f٥٣١٤\u200e', 'approve', '5314', ''],
    ['۵۳۱۴', null, '5314', ''],
    ['reject ५३१४： ２ are enough', 'reject', '5314', '２ are enough'],
    ['reject 𝟱𝟯𝟭𝟰 no', 'reject', '5314', 'no'],
    ['approved', 'approve', null, ''],
    ['4821', null, '4821', ''],
    ['rejected 4821', 'reject', '4821', ''],
    ['reject 4821: ask @carol,\nthen retry', 'reject', '4821', 'ask @carol,\nthen retry'],
  ])('reads %j', (text, verb, code, reason) => expect(readTypedApproval(text)).toEqual({ verb, code, reason }))

  test.each([
    'approve 4821 but use staging',
    'approve 4821?',
    'approve ４８２１？',
    'approve ٤٨٢١؟',
    "don't approve 4821",
    'approve 4821 4822',
    'reject 2 of them',
    'reject that idea',
    'approves 4821',
    '80',
    '',
  ])('is not %j', (text) => expect(readTypedApproval(text)).toBeUndefined())
})

test('the digits of every decimal numbering system are read', () => {
  const written = Intl.supportedValuesOf('numberingSystem')
    .map((numberingSystem) => (1_234_567_890).toLocaleString('en', { numberingSystem, useGrouping: false }))
    .filter((text) => /^\p{Nd}+$/u.test(text))
  expect(written.length).toBeGreaterThan(50)
  expect(new Set(written.map(withPlainDigits))).toEqual(new Set(['1234567890']))
})
