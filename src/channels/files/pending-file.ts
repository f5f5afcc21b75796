import { OPTION_LETTERS } from '../../core/language/replies.ts'
import { plainText } from '../../text-encoding.ts'
import type { Card } from '../channel.ts'
import { isHeading } from './response-file.ts'

/** The local date and time that names a question's files: `2026-02-15T143000`. */
export const stampOf = (localTime: string): string => localTime.slice(0, 19).replaceAll(':', '')

const FENCE = /^\s*(?:```|~~~)/
const FIELD = /^([\s>*_+-]*(?:from|timestamp|question[\s_-]*id|answer|additional context)[*_\s]*):/i

/** Escapes, as Markdown does, whatever a reader or a parser could take for a heading, a field or an option. */
function asBody(text: string): string {
  const lines = plainText(text).trim().split('\n')
  const leavesFenceOpen = lines.filter((line) => FENCE.test(line)).length % 2 === 1
  const escaped = lines.map((line) =>
    line
      .replace(FIELD, (_, name: string) => `${name.replace(/[*_]/g, '\\$&')}\\:`)
      .replace(/^([\s>]*)(#|<[!a-z]|[=-]+\s*$)/i, '$1\\$2')
      .replace(/^(\s*[A-D])\)/, '$1\\)')
      .replace(FENCE, (fence) => (leavesFenceOpen ? `\\${fence.trim()}` : fence)),
  )
  return escaped.map((line) => (isHeading(line) ? `\\${line.trim()}` : line)).join('\n')
}

export const asLine = (text: string): string => plainText(text).replaceAll('\n', ' ').trim()

interface Heading {
  from: string
  timestamp: string
  stamp: string
}

export function pendingFile(card: Pick<Card, 'text' | 'options' | 'context' | 'details'>, heading: Heading): string {
  const { from, timestamp, stamp } = heading
  const options = card.options.map((label, index) => `${OPTION_LETTERS[index]}) ${asLine(label)}`)
  const details = card.details.map(({ label, text }) => `${label}: ${asLine(text)}`)
  const context = [card.context && asBody(card.context.text), ...details].filter(Boolean)
  const answer = options.length > 0 ? "an option's letter, and any remark, or your own words" : 'your answer'
  return `# Pending Question

**From**: ${from}
**Timestamp**: ${timestamp}
**Question ID**: pending-${stamp}

## Question

${asBody(card.text)}

## Options

${options.join('\n') || 'None: answer in your own words.'}

## Context

${context.join('\n\n') || 'None given.'}

## How to Respond

Save a file named \`response-${stamp}.md\` in this folder.
It needs to hold only ${answer}.
\`EXAMPLE-response.md\` shows the full form.
`
}

const EXAMPLE_STAMP = '2026-02-15T143000'

/** What every questions folder holds. */
export const standingFiles = (from: string): Record<string, string> => ({
  '.gitignore': '*\n!.gitignore\n!EXAMPLE-pending.md\n!EXAMPLE-response.md\n',
  'EXAMPLE-pending.md': pendingFile(
    {
      text: 'Where should this build go?',
      options: ['Staging', 'Production', 'Nowhere yet'],
      context: { label: 'Context', text: 'All tests pass, but the database migration has not been rehearsed.' },
      details: [],
    },
    { from, timestamp: '2026-02-15T14:30:00+11:00', stamp: EXAMPLE_STAMP },
  ),
  'EXAMPLE-response.md': `# Response

**From**: User
**Timestamp**: 2026-02-15T14:45:00+11:00
**Question ID**: pending-${EXAMPLE_STAMP}

## Answer

C — rehearse the migration first

## Additional Context

<!-- This section is optional. -->
`,
})
