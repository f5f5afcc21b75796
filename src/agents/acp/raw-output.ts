import { z } from 'zod'

// The protocol leaves the shape of `rawOutput` to each agent. These are the fields of codex-acp, opencode and Cursor.

const text = z.string().optional().catch(undefined)
const exitCode = z.int().nullish().catch(undefined)

const fields = z.object({
  aggregated_output: text,
  formatted_output: text,
  output: text,
  stdout: text,
  stderr: text,
  error: text,
  exit_code: exitCode,
  exitCode,
  metadata: z.object({ exit: exitCode }).optional().catch(undefined),
})
const blocks = z.array(z.object({ text: z.string() }))

export interface RawOutput {
  text: string
  /** Null if the command was cut off, and undefined if the agent doesn't say. */
  exitCode?: number | null
  /** Whether the tool itself gave an error, as it does for a call that the agent's own rules deny. */
  isError?: boolean
}

export function readRawOutput(raw: unknown): RawOutput {
  if (typeof raw === 'string') return { text: raw }
  const listed = blocks.safeParse(raw).data
  if (listed) return { text: listed.map((block) => block.text).join('\n') }
  const given = fields.safeParse(raw).data ?? {}
  const exitCode = [given.exit_code, given.exitCode, given.metadata?.exit].find((code) => code !== undefined)
  const bothStreams = given.aggregated_output || given.formatted_output
  const texts = [...(bothStreams ? [bothStreams] : [given.output ?? given.stdout, given.stderr]), given.error]
  const isKnown = exitCode !== undefined || texts.some((each) => each !== undefined)
  const whole = isKnown ? texts.filter(Boolean).join('\n') : JSON.stringify(raw)
  return { text: whole === '{}' ? '' : whole, exitCode, isError: Boolean(given.error) }
}
