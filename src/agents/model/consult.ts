import type { Consult } from '../../runtime/agent/agent.ts'
import { ModelBusy } from '../../runtime/agent/judges.ts'
import type { ModelClient } from './requests/client.ts'
import { usageMeter } from './requests/usage.ts'

/** Whoever consults wants a line or a small object, so a model that goes on past this has lost its way. */
const LONGEST_ANSWER = 8000

export function consultOn(client: ModelClient): Consult {
  return async ({ instructions, prompt, signal, canWait, unlessBusy, maxOutputTokens, onUsage = () => {} }) => {
    if (unlessBusy && client.isBusy) throw new ModelBusy()
    const meter = usageMeter(client.prices, onUsage)
    async function ask(ownSignal: AbortSignal): Promise<string> {
      const tooLong = new AbortController()
      let answer = ''
      await client.ask({
        instructions,
        messages: [{ role: 'user', content: prompt.toWellFormed() }],
        mayUseAnyTool: false,
        isOneTry: true,
        maxOutputTokens,
        signal: AbortSignal.any([ownSignal, tooLong.signal]),
        onText(piece) {
          answer += piece
          if (answer.length > LONGEST_ANSWER) tooLong.abort(new Error("The model's answer does not come to an end."))
        },
        onThought() {},
        onUsage: meter,
      })
      return answer
    }
    return canWait ? client.inBackground(signal, ask) : ask(signal)
  }
}
