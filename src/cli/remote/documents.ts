import { writeFile } from 'node:fs/promises'
import { causeOf, refuse } from '../../core/errors.ts'
import type { ServerFlags } from '../commands/options.ts'
import { jsonLine, printable, printableJson } from '../terminal/printable.ts'
import { connect } from './connect.ts'

export interface ExportOptions extends ServerFlags {
  format: 'markdown' | 'jsonl'
  for?: string
  output?: string
}

export async function exportSession(sessionId: string, options: ExportOptions): Promise<void> {
  const { format, output } = options
  const text = await connect(options).export(sessionId, format, { for: options.for })
  if (output === undefined) process.stdout.write(format === 'jsonl' ? printableJson(text) : printable(text))
  else {
    await writeFile(output, text, { mode: 0o600 }).catch((error: unknown) =>
      refuse('invalid_input', `Cannot write ${output}: ${causeOf(error)}`),
    )
  }
}

export async function printHandoff(sessionId: string, options: ServerFlags & { json?: boolean }): Promise<void> {
  const client = connect(options)
  if (options.json) process.stdout.write(jsonLine(await client.handoff(sessionId)))
  else process.stdout.write(printable(await client.handoff(sessionId, 'markdown')))
}
