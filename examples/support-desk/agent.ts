import { type ActionResult, type Answer, defineAgent, type Step } from 'turnwise'
import { tools } from './tools.ts'

/** Plain rules stand in for a model, so that the desk runs without a key. */
export default defineAgent({
  name: 'support',
  tools,
  step(step) {
    const news = [...step.results.flatMap(reportOf), ...step.answers.map(replyTo)]
    if (step.input.length > 0) news.push(...respond(step))
    step.write(news.join(' '))
  },
})

function respond(step: Step): string[] {
  const order = Number(step.text.match(/\d{4}/g)?.at(-1))
  if (/\b(person|human)\b/i.test(step.text)) {
    step.requestTakeOver('The customer asked for a person.')
    return []
  }
  if (/\b(waive|discount|free)\b/i.test(step.text)) {
    step.ask({ to: 'operators', text: 'May I make an exception?', context: step.text, options: ['Yes', 'No'] })
    return []
  }
  if (order && /\brefund\b/i.test(step.text)) {
    // A new call replaces those that wait, unless they are proposed again.
    if (!/\binstead\b/i.test(step.text)) for (const { tool, args } of step.waiting) step.propose(tool, args)
    step.propose('refund', { order }, { reason: 'The customer asked for their money back.' })
    return ['I will see about a refund.']
  }
  if (order) {
    step.propose('find_order', { order })
    return []
  }
  if (step.waiting.length > 0) return ['A colleague is still looking at your refund.']
  return ['I can look an order up, or refund it. What is its number?']
}

/** A rejection's `reason` is for staff, so it is not passed on. */
function reportOf({ tool, state, output }: ActionResult): string[] {
  if (state === 'done') return [tool === 'refund' ? 'Your refund is on its way.' : String(output)]
  if (state === 'rejected') return ['I am sorry, we cannot refund that order.']
  return state === 'failed' ? ['I cannot do that for this order. Please check it in your list.'] : []
}

/** Nor is what staff wrote with their answer. */
function replyTo({ label }: Answer): string {
  if (label === 'Yes') return 'Good news: we can do that for you.'
  return label === 'No' ? 'I am sorry, we cannot do that.' : 'A colleague has seen your question.'
}
