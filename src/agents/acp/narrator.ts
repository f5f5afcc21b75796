import type { ContentChunk, PlanEntry, SessionUpdate } from '@agentclientprotocol/sdk'
import type { Step } from '../../runtime/agent/agent.ts'
import { textOf } from './previews.ts'

const MARKS: Record<PlanEntry['status'], string> = { pending: '[ ]', in_progress: '[~]', completed: '[x]' }

/** Joins chunks into one text, with a blank line wherever the agent began a new message. */
class Paragraphs {
  readonly #write: (text: string) => void
  #messageId: string | null | undefined
  #tail = ''
  #isBroken = false

  constructor(write: (text: string) => void) {
    this.#write = write
  }

  add({ content, messageId }: ContentChunk): void {
    const text = textOf(content)
    if (text === '') return
    const isNew = this.#tail !== '' && (this.#isBroken || messageId !== this.#messageId)
    const piece = isNew ? '\n\n'.slice(/\n*$/.exec(this.#tail)?.[0].length) + text : text
    this.#write(piece)
    this.#tail = (this.#tail + piece).slice(-2)
    this.#messageId = messageId
    this.#isBroken = false
  }

  break(): void {
    this.#isBroken = true
  }
}

/** Shows the agent's text, thoughts and plan in its step. */
export class Narrator {
  readonly #step: Step
  readonly #text: Paragraphs
  readonly #thought: Paragraphs

  constructor(step: Step) {
    this.#step = step
    this.#text = new Paragraphs(step.write)
    this.#thought = new Paragraphs(step.think)
  }

  tell(update: SessionUpdate): void {
    if (update.sessionUpdate === 'agent_message_chunk') this.#text.add(update)
    else if (update.sessionUpdate === 'agent_thought_chunk') this.#thought.add(update)
    else if (update.sessionUpdate === 'plan') this.#showPlan(update.entries)
    else if (update.sessionUpdate === 'tool_call') {
      this.#text.break()
      this.#thought.break()
    }
  }

  #showPlan(entries: readonly PlanEntry[]): void {
    const done = entries.filter(({ status }) => status === 'completed').length
    this.#step.report({
      id: 'plan',
      kind: 'plan',
      title: `Plan: ${done} of ${entries.length} done`,
      state: done === entries.length ? 'done' : 'running',
      details: [{ kind: 'text', text: entries.map(({ status, content }) => `${MARKS[status]} ${content}`).join('\n') }],
    })
  }
}
