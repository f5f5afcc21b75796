import { resolve } from 'node:path'
import type { z } from 'zod'
import { refuse } from '../core/errors.ts'
import { acpKeys } from './acp.ts'
import { addendaKeys } from './addenda.ts'
import { agentKeys } from './agents.ts'
import { channelKeys } from './channels.ts'
import { conversationKeys, judgeKeys } from './conversation.ts'
import { describeIssues, keysOf } from './fields.ts'
import { ruleKeys } from './rules.ts'
import { sandboxKeys } from './sandbox.ts'
import { serverKeys } from './server.ts'
import { slackSchema } from './slack.ts'
import { telegramSchema } from './telegram.ts'

/** Whoever wrote a config wants to mend all of it at once. */
const MOST_FAULTS_LISTED = 50

const schema = keysOf({
  ...conversationKeys,
  ...judgeKeys,
  ...channelKeys,
  slack: slackSchema.optional(),
  telegram: telegramSchema.optional(),
  ...addendaKeys,
  ...agentKeys,
  ...acpKeys,
  ...ruleKeys,
  ...sandboxKeys,
  ...serverKeys,
})

/** The config as it is written, in code, YAML or JSON. */
export type ConfigInput = z.input<typeof schema>

/** The config with its defaults filled in, and its durations in milliseconds. */
export type Config = z.output<typeof schema> & {
  timeZone: string
  /** The folder that its paths are relative to. */
  dir: string
}

export function parseConfig(input: unknown, dir = '.'): Config {
  const parsed = schema.safeParse(input ?? {})
  if (!parsed.success)
    refuse('invalid_config', `The config is not valid.\n${describeIssues(parsed.error, MOST_FAULTS_LISTED)}`)
  const timeZone = parsed.data.timeZone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone
  return { ...parsed.data, timeZone, dir: resolve(dir) }
}
