import { demand, type Outcome } from './outcome.ts'

/** What may happen with nobody there. */
export const UNPROMPTED = [
  'question_expired',
  'action_returned_late',
  'status_changed',
  'clock_jumped',
  'summary_written',
  'summary_failed',
]

/** Waiting for a person is rest, nothing is said twice, and silence is never an answer. */
export function checkNoNagging({ ledger, restingSince }: Outcome): void {
  const { view } = ledger
  for (const event of ledger.log.filter((each) => ledger.commitOf(each).order > restingSince.order)) {
    demand(UNPROMPTED.includes(event.type), `there was a ${event.type} while everybody was away`)
  }
  for (const { mark, began, messages, results, answers, wakes } of ledger.steps) {
    demand(began.order < restingSince.order, 'the agent was called while everybody was away')
    demand(
      messages.length + results.length + answers.length + wakes.length > 0,
      `the agent was called with nothing new in ${mark}`,
    )
  }

  const retries = ledger.eventsOf('turn_resumed').length
  for (const { id, state, text } of view.questions) {
    const wasAnswered = ledger
      .inputsOf('answer', 'assent', 'resend')
      .some((input) => input.target === id || input.text === 'Left')
    demand(state !== 'answered' || wasAnswered, `${id} was answered by nobody`)
    demand(view.questions.filter((other) => other.text === text).length <= 1 + retries, `"${text}" was asked twice`)
  }

  const requests = view.notices.filter(({ kind }) => kind === 'approval').flatMap(({ actionIds }) => actionIds ?? [])
  for (const id of new Set(requests)) {
    const changes = ledger.eventsOf('action_sent_back').filter(({ actionId }) => actionId === id).length
    demand(requests.filter((each) => each === id).length <= 1 + changes, 'an approval was asked for twice')
  }
  const permits = view.actions.filter(({ permit }) => permit).map(({ description }) => description)
  demand(new Set(permits).size === permits.length, 'a permit was asked for twice')
  const mentions = view.notices.filter(({ text }) => /conclud/i.test(text))
  demand(new Set(mentions.map(({ turnId }) => turnId)).size === mentions.length, 'a turn mentioned concluding twice')
  demand(
    mentions.length <= ledger.steps.filter(({ recommends }) => recommends).length,
    'concluding was mentioned without a recommendation',
  )
}
