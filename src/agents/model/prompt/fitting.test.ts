import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import type { Attachment, HistoryEntry } from '../../../index.ts'
import { tokensIn } from '../../../runtime/history/history-size.ts'
import { fit, totalOf } from './fitting.ts'

const at = '2030-01-01T00:00:00.000Z'

function message(turn: number, chars: number, attachments: Attachment[] = []): HistoryEntry {
  const fields = { id: `m${turn}`, number: turn, author: 'ann', role: 'operator', state: 'delivered' } as const
  return { type: 'message', turn, at, text: 'm'.repeat(chars), attachments, ...fields }
}

function reply(turn: number, textChars: number, outputChars = 0, argumentChars = 0): HistoryEntry {
  const call = { actionId: 'a', tool: 'read', args: { text: 'a'.repeat(argumentChars) }, description: 'read' }
  const actions = [{ ...call, state: 'done', output: 'o'.repeat(outputChars), edited: false } as const]
  return { type: 'reply', turn, at, state: 'done', text: 'r'.repeat(textChars), actions, questions: [] }
}

const room = (tokens: number) => ({ wantedTokens: tokens, mostTokens: tokens, filesFromTurn: 0 })

test('whatever makes a history large, it fits, and the new message is whole', async () => {
  const size = fc.oneof(fc.nat(300), fc.nat(60_000))
  const steps = fc.array(fc.tuple(size, size, size), { maxLength: 20 })
  await fc.assert(
    fc.property(fc.array(fc.tuple(size, steps), { minLength: 1, maxLength: 8 }), (turns) => {
      const history = turns.flatMap(([chars, replies], index) => [
        message(index + 1, chars),
        ...replies.map((sizes) => reply(index + 1, ...sizes)),
      ])
      const last = message(turns.length, 900)
      const fitted = fit([...history, reply(turns.length, 10, 50_000), last], room(2000))
      expect(totalOf(fitted.history) + tokensIn(fitted.omittedSteps)).toBe(fitted.tokens)
      expect(fitted.tokens).toBeLessThanOrEqual(2000)
      expect(fitted.history.at(-1)).toEqual(last)
    }),
  )
})

test('old output goes before old turns, and the start changes seldom', () => {
  const history: HistoryEntry[] = []
  const starts = new Set<string>()
  for (let turn = 1; turn <= 200; turn++) {
    history.push(message(turn, 100))
    const { history: kept, isCut } = fit(history, room(50_000))
    starts.add(`${kept[0]?.turn}/${JSON.stringify(kept).split('left out').length}`)
    if (turn === 100) expect({ isCut, turns: kept.length }).toEqual({ isCut: false, turns: 199 })
    history.push(reply(turn, 100, 3000))
  }
  expect(starts.size).toBeLessThan(12)
})

test('a large new message leaves room for the turns just before it', () => {
  const earlier = Array.from({ length: 16 }, (_, index) => message(index + 1, 10_000))
  const { history } = fit([...earlier, message(17, 50), message(18, 160_000)], room(100_000))
  expect(history.slice(-3)).toEqual([earlier.at(-1), message(17, 50), message(18, 160_000)])
})

test('a paste that can never fit does not cost the turns before it', () => {
  const history = [message(1, 50), reply(1, 50), message(2, 90_000), reply(2, 50), message(3, 50)]
  expect(fit(history, room(2000)).history.map(({ turn }) => turn)).toEqual([1, 1, 2, 2, 3])
})

test('the oldest photos are only named once all would make the request too large', () => {
  const photo = { url: 'photo', mediaType: 'image/jpeg', bytes: 3_000_000 }
  const history = [1, 2, 3, 4, 5].map((turn) => message(turn, 5, [photo]))
  const sent = (count: number) =>
    fit(history.slice(0, count), room(100_000)).history.map(
      (each) => each.type === 'message' && each.attachments.length,
    )
  expect(sent(4)).toEqual([1, 1, 1, 1])
  expect(sent(5)).toEqual([0, 0, 0, 1, 1])
})

const inTakeOver = (entry: HistoryEntry) => ({ ...entry, state: 'taken_over', turn: undefined }) as HistoryEntry

test('a take-over of any length fits, and keeps its last words', async () => {
  await fc.assert(
    fc.property(fc.array(fc.oneof(fc.nat(300), fc.nat(60_000)), { maxLength: 200, size: 'max' }), (sizes) => {
      const talk = [...sizes, 50].map((chars) => inTakeOver(message(0, chars)))
      const fitted = fit([message(1, 50), reply(1, 50), ...talk, message(2, 900)], room(2000))
      expect(fitted.tokens).toBeLessThanOrEqual(2000)
      expect(fitted.history.slice(-2)).toEqual([talk.at(-1), message(2, 900)])
    }),
  )
})

test("a take-over's photos count towards the limit too", () => {
  const photo = { url: 'photo', mediaType: 'image/jpeg', bytes: 3_000_000 }
  const talk = [1, 2, 3, 4, 5].map((number) => inTakeOver(message(number, 5, [photo])))
  const { history } = fit([...talk, message(1, 5)], room(100_000))
  expect(history.map((each) => each.type === 'message' && each.attachments.length)).toEqual([0, 0, 0, 1, 1, 0])
})
