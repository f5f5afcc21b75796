import { expect, test } from 'vitest'
import { attachmentText } from './prompt/attachments.ts'

const shown = (content: Buffer) =>
  attachmentText({ name: 'a.csv', mediaType: 'text/csv', url: 'x', bytes: content.length }, 'operator', {
    readAttachment: async () => content,
  })

test('a text file that Windows saved as UTF-16 is shown like any other', async () => {
  expect(await shown(Buffer.from('\ufeffSí,mañana', 'utf16le'))).toBe(await shown(Buffer.from('Sí,mañana')))
})

test('of a file in another encoding, the model learns what is amiss and what the sender can do', async () => {
  expect(await shown(Buffer.from('Sí,12', 'latin1'))).toMatch(/line 1 .* encoding UTF-8\.\]\n.*S\uFFFD,12/s)
})
