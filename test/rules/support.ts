import { readFileSync } from 'node:fs'
import { parse } from 'yaml'
import { fileTools, shellTool } from '../../src/agents/tools/index.ts'
import { parseConfig } from '../../src/config/index.ts'
import { OPERATOR } from '../../src/core/people/people.ts'
import type { Agent, Config, Tool } from '../../src/index.ts'
import { explainGate } from '../../src/runtime/agent/explaining.ts'

export type Rules = NonNullable<Config['rules']>

const manual = readFileSync(new URL('../../docs/rules.md', import.meta.url), 'utf8')

/** The first rules in the manual. */
export const RECOMMENDED: Rules = parse(/```yaml\n(.*?)```/s.exec(manual)?.[1] ?? '').rules

/** These tests are about rules, so they hold on a system with or without a sandbox. */
export const toolsIn = (workdir: string, env?: NodeJS.ProcessEnv): Record<string, Tool> => ({
  ...fileTools({ workdir }),
  shell: { ...shellTool({ workdir, env }), confinement: undefined },
})

/** Gives a call's gate, or `always` for an approval that auto mode doesn't skip. */
export function gateUnder(rules: Rules, tools: Agent['tools']) {
  const env = { agent: { name: 'test', tools, step() {} }, config: parseConfig({ rules, mode: 'auto' }) }
  return async (tool: string, args: object) => {
    const { gate, passes } = await explainGate(env, { tool, args }, OPERATOR)
    return gate === 'approve' && !passes ? 'always' : gate
  }
}
