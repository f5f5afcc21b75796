import { readFileSync } from 'node:fs'
import { LineCounter, parseDocument, visit } from 'yaml'
import { describeIssues } from '../../config/fields.ts'
import { causeOf, refuse, systemCodeOf } from '../../core/errors.ts'
import { decodeText } from '../../text-encoding.ts'
import { type Runbook, runbookSchema } from './schema.ts'

export function readRunbook(file: string): Runbook {
  let yaml: string
  try {
    yaml = decodeText(readFileSync(file))
  } catch (error) {
    const isMissing = systemCodeOf(error) === 'ENOENT'
    return refuse(
      'invalid_config',
      isMissing
        ? `There is no runbook at ${file}: "turnwise runbook" prints one to start from.`
        : `The runbook ${file} cannot be read: ${causeOf(error)}`,
    )
  }
  return parseRunbook(yaml, file)
}

export function parseRunbook(yaml: string, source: string): Runbook {
  let written: unknown
  try {
    written = parseYaml(yaml)
  } catch (error) {
    refuse('invalid_config', `The runbook ${source} is not valid YAML: ${causeOf(error).trim()}`)
  }
  const parsed = runbookSchema.safeParse(written || {})
  if (!parsed.success) refuse('invalid_config', `The runbook ${source} is not valid.\n${describeIssues(parsed.error)}`)
  return parsed.data
}

function parseYaml(yaml: string): unknown {
  const lineCounter = new LineCounter()
  // The parser would print a warning of its own about a key that the schema then refuses.
  const document = parseDocument(yaml, { schema: 'failsafe', merge: true, lineCounter, logLevel: 'error' })
  if (document.errors[0]) throw document.errors[0]
  // YAML reads the "!" of `command: ! grep …` as a tag and drops it, which would run the opposite check.
  visit(document, {
    Scalar(_, { tag, range }) {
      if (!tag?.startsWith('!')) return
      throw new Error(
        `The text at line ${lineCounter.linePos(range?.[0] ?? 0).line} starts with "!": put it in quotes.`,
      )
    },
  })
  return document.toJS()
}
