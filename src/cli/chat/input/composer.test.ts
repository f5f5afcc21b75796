import { expect, test } from 'vitest'
import { Composer } from './composer.ts'

function composerWith(text: string) {
  const composer = new Composer()
  composer.insert(text)
  return composer
}

test('edits by what people see as one character, and by words', () => {
  const composer = composerWith('ship it 👩‍💻é')
  composer.move('back')
  composer.erase('back')
  expect(composer.text).toBe('ship it é')
  composer.erase('wordBack')
  expect(composer.text).toBe('ship é')
})

test('Up goes through the lines and then the history, and Down comes back to the draft', () => {
  const composer = composerWith('sent')
  composer.take()
  composer.insert('one\ntwo')
  composer.step(-1)
  composer.insert('!')
  composer.step(-1)
  expect(composer.text).toBe('sent')
  composer.step(1)
  expect(composer.text).toBe('one!\ntwo')
})

test('the cursor follows wide characters over a wrap, and stays in view in a long paste', () => {
  expect(composerWith('a漢字漢').layout(4, 5)).toEqual({ rows: ['a漢', '字漢'], row: 1, column: 4 })
  expect(composerWith(`${'line\n'.repeat(50_000)}end`).layout(20, 2)).toEqual({
    rows: ['line', 'end'],
    row: 1,
    column: 3,
  })
})
