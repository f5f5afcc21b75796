import { z } from 'zod'
import { GATES } from '../core/vocabulary.ts'
import { count, currencyCode, keysOf, positiveDuration } from './fields.ts'

export const PROVIDERS = ['anthropic', 'openai', 'openai-compatible'] as const
export const TOOL_NAMES = ['shell', 'read_file', 'list_files', 'write_file', 'edit_file'] as const

const text = z.string().min(1)
const gate = z.enum(GATES)
const address = z.url({ protocol: /^https?$/, error: 'expected an address that starts with http:// or https://' })

const mcpServer = keysOf({
  command: text.optional(),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
  url: address.optional(),
  headers: z.record(z.string(), z.string()).default({}),
  gate: gate.default('approve'),
  gates: z.record(z.string(), gate).default({}),
  participants: z.array(text).default([]),
}).refine(({ command, url }) => (command === undefined) !== (url === undefined), 'expected either a command or a url')

export type McpServerConfig = z.output<typeof mcpServer>

const price = z.number().nonnegative()
const prices = keysOf({
  input: price,
  output: price,
  cachedInput: price.optional(),
  cacheWrite: price.optional(),
  currency: currencyCode.optional(),
})

export type Prices = z.output<typeof prices>

/** The keys of `model` that a model agent made in code checks too. */
export const modelTuning = z.object({ idleTimeout: positiveDuration.optional(), prices: prices.optional() })

/** The keys that choose and shape the agent of `turnwise serve`. */
export const agentKeys = {
  agent: text.optional(),
  workdir: text.optional(),
  checkpoints: z.boolean().default(true),
  runbook: text.optional(),
  model: keysOf({
    name: text.optional(),
    provider: z.enum(PROVIDERS).optional(),
    baseUrl: address.optional(),
    apiKeyEnv: text.optional(),
    instructions: text.optional(),
    requestsTakeOver: z.boolean().optional(),
    reminds: z.boolean().optional(),
    historyTokens: count.optional(),
    contextTokens: count.optional(),
    maxOutputTokens: count.optional(),
    retries: z.int().nonnegative().optional(),
    ...modelTuning.shape,
  }).prefault({}),
  tools: keysOf({
    enabled: z.array(z.enum(TOOL_NAMES)).default([...TOOL_NAMES]),
    participants: z.array(z.enum(TOOL_NAMES)).default([]),
    passEnv: z.array(text).default([]),
  }).prefault({}),
  mcpServers: z.record(z.string(), mcpServer).default({}),
}
