import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { loggedPart, type Piece, type Streamed, withPiece } from './streamed.ts'

const fold = (pieces: Piece[]) => pieces.reduce<Streamed>(withPiece, ['', undefined])

test('a delta shows at once, and its logged piece adds nothing', () => {
  const delta = { offset: 0, text: 'Hello' }
  expect(fold([delta])).toEqual(['Hello', 5])
  expect(fold([delta, { ...delta, seq: 1 }])).toEqual(['Hello', undefined])
})

test('a delta that would leave a gap is left to the log', () => {
  expect(fold([{ offset: 3, text: 'lo' }])).toEqual(['', undefined])
})

test('the log overrules a delta that says otherwise', () => {
  expect(
    fold([
      { offset: 0, text: 'old run' },
      { offset: 0, text: 'new', seq: 1 },
    ]),
  ).toEqual(['new', undefined])
})

test('whichever deltas come, and whenever, the text ends as the log has it', async () => {
  const whole = 'abcdefghijklmnop'
  const place = fc.nat({ max: whole.length })
  const moves = fc.array(fc.tuple(fc.boolean(), place, fc.nat({ max: 5 })))
  await fc.assert(
    fc.property(moves, (list) => {
      let logged = 0
      const pieces = list.map(([isLogged, from, length], seq) => {
        const offset = isLogged ? logged : from
        const text = whole.slice(offset, offset + length)
        if (isLogged) logged += text.length
        return { offset, text, seq: isLogged ? seq : undefined }
      })
      expect(whole.startsWith(fold(pieces)[0])).toBe(true)
      expect(loggedPart(fold(pieces))).toBe(whole.slice(0, logged))
    }),
  )
})
