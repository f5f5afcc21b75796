import { expect, test } from 'vitest'
import { openingPrompt } from '../../src/agents/acp/prompts.ts'

const OPERATOR = { name: 'ann', role: 'operator' }
const message = (text: string) => ({ type: 'message', id: text, author: 'ann', state: 'delivered', text })
const reply = (text: string, actions: object[] = []) => ({ type: 'reply', state: 'done', text, actions })

function recapOf(history, people = [OPERATOR]) {
  const step = { people, results: [], wakes: [], input: [{ id: 'now', author: 'ann', text: 'go on', attachments: [] }] }
  return openingPrompt(step, history, undefined, {})
    .map(({ text }) => text)
    .join('')
}

test('the recap of a long job keeps its task and its end, and says that it has a gap', () => {
  const work = Array.from({ length: 200 }, (_, index) => reply(`part ${index} ${'x'.repeat(1000)}`))
  const recap = recapOf([message('Keep the API as it is.'), ...work])
  expect(recap).toMatch(/Keep the API as it is\.[\s\S]*is left out[\s\S]*part 199/)
  expect(recap.length).toBeLessThan(50_000)
})

test("it says why a request was rejected, and that an operator's reason is not for participants", () => {
  const action = { tool: 'execute', description: 'run make', state: 'rejected', reason: 'Too slow.', by: OPERATOR }
  const history = [message('Build it.'), reply('', [action])]
  expect(recapOf(history)).toContain('rejected: "run make", reason: "Too slow."')
  expect(recapOf(history, [OPERATOR, { name: 'Pat', role: 'participant' }])).toContain('internal reason: "Too slow."')
})
