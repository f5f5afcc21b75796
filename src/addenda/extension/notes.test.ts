import { expect, test } from 'vitest'
import { idAmong, noteCommandOf, readClosedId, readNoteFields, withFields } from './notes.ts'

test.each([
  ['{\ntitle: Pay rent\nstate: late\n}', { title: 'Pay rent', state: 'late' }],
  [
    '{\n“title”: “Pay rent”\n“state”: ‘late’\nsignals: [a\nb]}',
    { title: 'Pay rent', state: 'late', signals: ['a', 'b'] },
  ],
  ['{“Title”: “Mum’s “big” day, at last”}. ', { title: 'Mum’s “big” day, at last' }],
  ['{« title » : « impôts », « next_check_in » : « 2030-01-09 »}', { title: 'impôts', next_check_in: '2030-01-09' }],
  ['{‚title‘: ‚Steuer‘}', { title: 'Steuer' }],
  ['{"topic_id": 42}', { topic_id: '42' }],
  ['{"signals": "tax, tax office"}', { signals: ['tax', 'tax office'] }],
  ['{"sticker": "👯‍♀️"}', { sticker: '👯' }],
  ['{"sticker": "Health"}', { sticker: '💊' }],
  ['{title: "Clear C:\\Users \\"old\\""}', { title: 'Clear C:\\Users "old"' }],
])('reads %j', (source, fields) => expect(readNoteFields(source)).toEqual(fields))

test('an id made from a title keeps its vowel signs, and a title is never blank', () => {
  expect(withFields(undefined, { title: 'हिन्दी किताब' }, '').topic_id).toBe('हिन्दी-किताब')
  expect(() => withFields(undefined, { topic_id: '---' }, '')).toThrow('title: expected')
})

test.each(['close:tax', 'Close: Tax.', 'close:“tax”.', 'close:<tax>', 'close:{tax}', 'close:{"topic_id": "tax"}'])(
  '%s names its note',
  (text) => expect(idAmong(['rent', 'tax'], readClosedId(noteCommandOf(text)?.argument ?? '') ?? '')).toBe('tax'),
)

test('ids that differ only in case are told apart, or not guessed', () => {
  expect(['tax', 'Tax', 'TAX'].map((typed) => idAmong(['Tax', 'tax'], typed))).toEqual(['tax', 'Tax', undefined])
})
