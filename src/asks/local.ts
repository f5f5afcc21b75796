import { createHash, randomBytes } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { refuse } from '../core/errors.ts'
import { parseInput } from '../runtime/inputs.ts'
import type { PluginHost } from '../runtime/plugins/plugin.ts'
import type { QuestionView } from '../view/types.ts'
import { type Ask, type Asks, askInput, LONGEST_WAIT_MS } from './ask.ts'

const LONGEST_TITLE = 120
const SETTLING = new Set(['question_answered', 'question_expired', 'question_withdrawn'])

export const isAskId = (sessionId: string): boolean => /^ask-[\da-f]{20}$/.test(sessionId)

/** Each question has a session of its own, found from its asker's identity and its key, so no asker can reach another's. */
export function localAsks(host: PluginHost, asker: string, identity = asker): Asks {
  const { runtime, clock } = host
  const sessionIdOf = (key: string): string =>
    `ask-${createHash('sha256').update(`${identity}\n${key}`).digest('hex').slice(0, 20)}`

  async function find(key: string): Promise<{ ask: Ask; question: QuestionView; seq: number }> {
    const sessionId = sessionIdOf(key)
    const exists = (await host.state(sessionId)) !== undefined
    const view = exists ? await runtime.view(sessionId, { turns: Number.MAX_SAFE_INTEGER }) : undefined
    const question = view?.questions.find((each) => each.asker === asker)
    if (!view || !question) refuse('not_found', `"${asker}" has no question with the key "${key}".`)
    const { state, text, options, at: askedAt, answer } = question
    return { ask: { key, sessionId, state, text, options, askedAt, answer }, question, seq: view.seq }
  }

  return {
    async ask(input) {
      const { key = randomBytes(6).toString('hex'), deadline: deadlineMs, ...content } = parseInput(askInput, input)
      const ifNew = host.newSession({ title: titleOf(asker, content.text) })
      await host.dispatch(sessionIdOf(key), { type: 'script_asked', ...content, deadlineMs, asker, ifNew })
      const { ask, question } = await find(key)
      const { text, options, context } = question
      if (!isDeepStrictEqual([text, options, context], [content.text, content.options, content.context]))
        refuse('id_reused', `The key "${key}" belongs to a different question. Ask this one with a new key.`)
      return ask
    },

    async wait(key, waitMs, signal) {
      const { ask, seq } = await find(key)
      if (ask.state !== 'open' || waitMs === 0) return ask
      const elapsed = new AbortController()
      const cancel = clock.after(Math.min(waitMs, LONGEST_WAIT_MS), () => elapsed.abort())
      try {
        const until = signal ? AbortSignal.any([signal, elapsed.signal]) : elapsed.signal
        for await (const { type } of runtime.events(ask.sessionId, { after: seq, signal: until }))
          if (SETTLING.has(type)) break
      } finally {
        cancel()
      }
      return (await find(key)).ask
    },

    async withdraw(key) {
      await host.dispatch((await find(key)).ask.sessionId, { type: 'script_withdrew', asker })
      return (await find(key)).ask
    },
  }
}

function titleOf(asker: string, text: string): string {
  const title = `${asker}: ${text.replace(/\s+/g, ' ')}`
  return title.length > LONGEST_TITLE ? `${title.slice(0, LONGEST_TITLE - 1).toWellFormed()}…` : title
}
