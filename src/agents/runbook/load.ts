import { readFileSync } from 'node:fs'
import { parseDocument } from 'yaml'
import { describeIssues } from '../../config/fields.ts'
import { causeOf, refuse } from '../../core/errors.ts'
import { type Runbook, runbookSchema } from './schema.ts'

export function readRunbook(file: string): Runbook {
  let bytes: Buffer
  try {
    bytes = readFileSync(file)
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT'
    return refuse(
      'invalid_config',
      isMissing
        ? `There is no runbook at ${file}: "turnwise runbook" prints one to start from.`
        : `The runbook ${file} cannot be read: ${causeOf(error)}`,
    )
  }
  return parseRunbook(decode(bytes), file)
}

export function parseRunbook(yaml: string, source: string): Runbook {
  const document = parseDocument(yaml.replace(/\r\n?/g, '\n'), { schema: 'failsafe', merge: true })
  // A warning counts: YAML reads the "!" of `command: ! grep …` as a tag, and would run the opposite check.
  const [fault] = [...document.errors, ...document.warnings]
  if (fault) refuse('invalid_config', `The runbook ${source} is not valid YAML: ${fault.message.trim()}`)
  const parsed = runbookSchema.safeParse(document.toJS() || {})
  if (!parsed.success) refuse('invalid_config', `The runbook ${source} is not valid.\n${describeIssues(parsed.error)}`)
  return parsed.data
}

function decode(bytes: Buffer): string {
  return new TextDecoder().decode(bytes)
}
