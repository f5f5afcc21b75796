import { mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, type TestContext } from 'vitest'
import { createClient } from '../../src/client/index.ts'
import type { SessionView } from '../../src/index.ts'
import { tempDir } from '../support/runtime.ts'
import { spawnServer, TOKEN } from '../support/server.ts'

const SESSION = 'live'
const TRIES_FOR_A_CALL = 6
const MODEL_VARIABLES = /^(?:TURNWISE_MODEL|(?:ANTHROPIC|OPENAI)_(?:API_KEY|BASE_URL))$/

const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => MODEL_VARIABLES.test(name)))
if (!env.TURNWISE_MODEL && !env.ANTHROPIC_API_KEY && !env.OPENAI_API_KEY)
  throw new Error('Name a model: set TURNWISE_MODEL and OPENAI_BASE_URL, or ANTHROPIC_API_KEY, or OPENAI_API_KEY.')

/**
 * One session of `turnwise serve` on the real model, with the default timers. The model can only write files, in a
 * folder of its own. What was said is printed at the end, since that is what the run is for.
 */
export async function liveChat(config: object = {}) {
  const dir = tempDir()
  mkdirSync(join(dir, 'work'))
  const start = () =>
    spawnServer({ dir, env, config: { workdir: 'work', tools: { enabled: ['write_file'] }, ...config } })
  let server = await start()
  const client = () => createClient({ url: server.url, token: TOKEN })
  let seen: SessionView | undefined
  onTestFinished(() => console.log(seen && storyOf(seen)))

  async function until(holds: (view: SessionView) => unknown) {
    await expect
      .poll(async () => {
        seen = await client().view(SESSION)
        return Boolean(holds(seen))
      })
      .toBe(true)
    return seen as SessionView
  }

  const send = (text: string, more: object = {}) => client().send(SESSION, { text, ...more })
  const rest = () => until(({ status }) => status !== 'working')

  return {
    send,
    until,
    rest,
    say: (text: string) => send(text).then(rest),
    approve: (actionId: string) => client().approve(SESSION, actionId),
    files: () => readdirSync(join(dir, 'work')),
    async killAndRestart() {
      await server.kill('SIGKILL')
      server = await start()
    },
    /** Asks until an action is in that state. No model has to call a tool, so one that never does skips the test. */
    async getAction(text: string, state: string, { skip }: TestContext) {
      const isWaiting = (action: { state: string }) => action.state === state
      for (let tries = 0; tries < TRIES_FOR_A_CALL; tries++) {
        await send(text)
        const { actions } = await until(({ status, actions }) => status !== 'working' || actions.some(isWaiting))
        const action = actions.find(isWaiting)
        if (action) return action
        // A small model copies its earlier mistakes.
        await client().delete(SESSION)
      }
      return skip('The model made no valid call.')
    },
  }
}

function storyOf({ messages, turns, actions, questions, summary }: SessionView): string {
  const lines = [
    ...messages.map(({ seq, state, text }) => ({ seq, line: `> (${state}) ${text.slice(0, 120)}` })),
    ...turns
      .flatMap(({ steps }) => steps)
      .map(({ seq, state, text, cause = '', usage }) => ({
        seq,
        line: `< (${state}, ${usage?.inputTokens} in, ${usage?.cachedTokens ?? 0} cached) ${text.slice(0, 400)} ${cause}`,
      })),
    ...actions.map(({ seq, state, tool, args }) => ({ seq, line: `* (${state}) ${tool} ${JSON.stringify(args)}` })),
    ...questions.map(({ seq, text }) => ({ seq, line: `? ${text}` })),
  ]
  const story = lines.sort((a, b) => a.seq - b.seq).map(({ line }) => line)
  return [...story, summary ? `The summary through turn ${summary.throughTurn}:\n${summary.text}` : ''].join('\n')
}
