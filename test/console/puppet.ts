import { expect } from 'vitest'
import { z } from 'zod'
import type { Agent, Step, Tool, ToolContext } from '../../src/index.ts'

/** Calls that wait until the test takes them and says how they end. */
function calls<Call>() {
  const waiting: { call: Call; end(result?: unknown): void; fail(error: Error): void }[] = []
  return {
    begin: (call: Call) => new Promise((end, fail) => waiting.push({ call, end, fail })),
    async next() {
      await expect.poll(() => waiting.length).toBeGreaterThan(0)
      return waiting.shift() as (typeof waiting)[number]
    },
  }
}

/** An agent that does only what the test makes it do, so that no test depends on timing. */
export function puppet(extra: Partial<Agent> = {}) {
  const steps = calls<Step>()
  const runs = calls<ToolContext & { args: unknown }>()
  const run = (args: unknown, context: ToolContext) => runs.begin({ ...context, args })
  const shell: Tool<{ command: string; purpose?: string }> = {
    input: z.object({ command: z.string(), purpose: z.string().optional() }),
    gate: 'approve',
    estimate: '4m',
    describe: ({ command, purpose }) => purpose ?? `run ${command}`,
    preview: ({ command }) => ({ kind: 'command', text: command }),
    run,
  }
  const email: Tool<{ to: string }> = { gate: 'undo', describe: ({ to }) => `email ${to}`, run }
  const edit: Tool<{ path: string; diff: string }> = {
    gate: 'undo',
    describe: ({ path }) => `edit ${path}`,
    preview: ({ diff }) => ({ kind: 'diff', text: diff }),
    run,
  }
  const read: Tool<{ path: string }> = { gate: 'none', describe: ({ path }) => `read ${path}`, run }
  const agent: Agent = { name: 'Assistant', tools: { shell, email, edit, read }, step: steps.begin, ...extra }

  /** Plays the next step to its end, and gives it. */
  async function reply(play: string | ((step: Step) => unknown)) {
    const { call, end } = await steps.next()
    await (typeof play === 'string' ? call.write(play) : play(call))
    end()
    return call
  }
  return { agent, reply, nextStep: steps.next, nextRun: runs.next }
}
