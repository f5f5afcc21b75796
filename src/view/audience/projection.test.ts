import { expect, test } from 'vitest'
import type { SessionEvent } from '../../extended-core.ts'
import { Projection } from './projection.ts'

const PAT = { id: 'c1', name: 'pat', role: 'participant' } as const
const ROSTER = { people: [PAT], authors: [] }
const STAMP = { seq: 7, at: '2030-01-01T09:00:00.000Z' }
const HIDDEN = { ...STAMP, type: 'hidden' }

const asPat = (body: object) => new Projection(PAT, ROSTER).event({ ...STAMP, ...body } as SessionEvent)

test('an operator reads every event as it is', () => {
  const event: SessionEvent = { ...STAMP, type: 'approval_requested', actionId: 'a1', code: '4821' }
  expect(new Projection({ id: 'ann', name: 'ann', role: 'operator' }, ROSTER).event(event)).toBe(event)
})

test.each([
  { type: 'verdict', outcome: 'fixed', rationale: 'why', by: 'ann', evidence: [] },
  { type: 'session_updated', by: 'ann', mode: 'auto' },
  { type: 'text_written', stepId: 's1', offset: 0, text: 'hm', thought: true },
  { type: 'notice', kind: 'recommendation', text: 'Conclude', participantText: null },
  { type: 'message_received', author: 'ann', text: 'approve 4821', control: 'approval' },
  { type: 'message_received', author: 'ann', text: 'save:{}', control: 'note' },
  { type: 'question_asked', question: { id: 'q1', text: 'Which?', options: [], to: 'kim' } },
  { type: 'added_in_a_later_version', secret: 'x' },
])('a participant gets only the place of %j', (body) => expect(asPat(body)).toEqual(HIDDEN))

test.each([
  { type: 'session_created', salt: 'secret', mode: 'auto', goal: 'secret', title: 'Help' },
  { type: 'approval_requested', actionId: 'a1', code: 'secret' },
  { type: 'notice', kind: 'failure', text: 'secret', participantText: 'Something went wrong.' },
  { type: 'turn_ended', turnId: 't1', state: 'failed', cause: 'secret' },
  {
    type: 'action_proposed',
    description: 'refund',
    args: 'secret',
    reason: 'secret',
    meta: 'secret',
    preview: { text: 'secret' },
  },
  {
    type: 'action_passed',
    actionId: 'a1',
    via: 'auto',
    by: 'secret',
    edited: { args: 'secret', description: 'refund' },
  },
  { type: 'action_settled', actionId: 'a1', state: 'failed', output: 'secret', reason: 'secret', by: 'secret' },
  { type: 'message_received', author: 'pat', text: 'halt', screening: { finding: 'stop', basis: 'secret' } },
  { type: 'question_answered', answer: { questionId: 'q1', question: 'secret', text: 'secret', by: 'ann' } },
])('a participant gets $type without what is for operators', (body) => {
  expect(asPat(body).type).toBe(body.type)
  expect(JSON.stringify(asPat(body))).not.toMatch(/secret|auto/)
})
