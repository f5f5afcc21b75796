import { parse } from 'yaml'
import type { Confinement } from '../../../src/core/vocabulary.ts'
import type { Agent, Config, Tool } from '../../../src/index.ts'

export interface ToolSetup
  extends Pick<Tool, 'participants' | 'gate' | 'estimate' | 'timeout' | 'idempotent' | 'whileBusy'> {
  /** Rules read its calls as shell commands. */
  shell?: boolean
  confinement?: Confinement
  takes?: string
  fails?: string
  returns?: string
  /** Its preview. `time` differs at every reading. */
  shows?: string
  /** It takes new input while it runs. */
  listens?: boolean
  /** It carries on when it is aborted. */
  deaf?: boolean
}

export interface JudgeSetup {
  /** Without it, the built-in judge finds. */
  finds?: string | number
  takes?: string
  fails?: string
}

export interface Setup {
  config: Config
  agent: Pick<Agent, 'whileBusy' | 'runsOwnTools' | 'confinement'>
  channel?: { streams: boolean; hearsEveryReply: boolean }
  participants: string[]
  /** Kinds of notice that are beside the point here. */
  omit: string[]
  tools: Record<string, ToolSetup>
  judges: Record<string, JudgeSetup>
  steps: string[]
}

/** Reads the `key: value` lines. A conversation's own come after its file's, and replace them. */
export function readSetup(lines: string[]): Setup {
  const setup: Setup = { config: {}, agent: {}, participants: [], omit: [], tools: {}, judges: {}, steps: [] }
  for (const line of lines.filter((line) => /^[a-z]/.test(line))) {
    const [, key, name = '', value = ''] = /^(\w+)(?: (\w+))?: (.+)$/.exec(line) ?? []
    if (key === 'step') setup.steps.push(value)
    else if (key === 'tool') setup.tools[name] = parse(value)
    else if (key === 'judge') setup.judges[name] = parse(value)
    else if (key && ['config', 'agent', 'channel', 'participants', 'omit'].includes(key))
      Object.assign(setup, { [key]: parse(value) })
    else throw new Error(`Cannot read "${line}"`)
  }
  return setup
}
