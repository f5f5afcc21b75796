import { jsonrepair } from 'jsonrepair'
import { expect, test } from 'vitest'
import { readLooseObject } from './loose-json.ts'

const read = (source: string) => Object.fromEntries(readLooseObject(source))

function byLibraryAlone(source: string) {
  try {
    return JSON.parse(jsonrepair(source))
  } catch {
    return undefined
  }
}

// Once the library reads one of these by itself, our code for it can go.
test.each([
  ['{‘title’: ‘Mum’s day’}', { title: 'Mum’s day' }],
  ['{„title“: „Steuer“}', { title: 'Steuer' }],
  ['{«title»: «impôts»}', { title: 'impôts' }],
  ['{title: "Clear C:\\Users"}', { title: 'Clear C:\\Users' }],
  ['{title: see https://example.com/a}', { title: 'see https://example.com/a' }],
  ["{title: Mum's day}", { title: "Mum's day" }],
  ['{title: 3 eggs}', { title: '3 eggs' }],
  ['{title: 1.50}', { title: '1.50' }],
  ['{title: None}', { title: 'None' }],
  ['{signals: [rent/gas, 3 eggs]}', { signals: ['rent/gas', '3 eggs'] }],
  ['{title: "Tax"}. ', { title: 'Tax' }],
])('%s is read rightly, which jsonrepair alone does not do', (source, fields) => {
  expect(read(source)).toEqual(fields)
  expect(byLibraryAlone(source)).not.toEqual(fields)
})

test.each([
  ['{title: Call at 9:30\nstate: null,}', { title: 'Call at 9:30', state: null }],
  ['{signals: [at 9:30, https://example.com/a]}', { signals: ['at 9:30', 'https://example.com/a'] }],
  ['{"title": "Tax"', { title: 'Tax' }],
  ['{"title": "Tax}', { title: 'Tax' }],
])('the structure of %j is mended', (source, fields) => expect(read(source)).toEqual(fields))

test.each([
  ['{title: "a"} {title: "b"}', 'cannot be read after: {title: "a"}'],
  ['{title: "a"}\n{title: "b"}', 'a message holds one note'],
  ['{title: eggs, milk}', 'cannot be read after'],
  ['{title: check the "state" of it}', 'cannot be read'],
  [`{title: ${'„'.repeat(20)}}`, 'never closed'],
  ['{title: "a", state: }', 'cannot be read'],
  ['{title: "a" // and b\n}', 'cannot be read'],
])('%j is refused, and nothing of it is dropped in silence', (source, cause) =>
  expect(() => read(source)).toThrow(cause),
)

// Any other error would count as a fault of ours, and pause the session.
test.each([
  ['gives what is no JSON', '{ null('],
  ['overflows the stack', '{a:”\\,”b`'],
])('a note on which the library %s is refused', (_, source) =>
  expect(() => read(source)).toThrow(expect.objectContaining({ code: 'invalid_input' })),
)
