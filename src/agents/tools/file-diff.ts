import { createHash } from 'node:crypto'
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff'
import { capText } from '../../runtime/agent/output.ts'
import { MOST_DIFFED_LINES } from './line-ends.ts'

const LONGEST_DIFF_CHARS = 100_000
/** Of a longer line, only this much is shown on each side of its change. */
const CONTEXT_CHARS = 400
const FINGERPRINT = '[Too long to show whole. Fingerprint of the change: '

/** A diff for people to read. Whatever of the change is left out of it still alters its text. */
export function diffOf(name: string, before: string | undefined, after: string): string {
  const oldName = before === undefined ? '/dev/null' : name
  const [from = '', to = ''] = [before ?? '', after].map((text) => text.replace(/\r(?!\n)/g, '\r\n'))
  const options = { context: 3, maxEditLength: MOST_DIFFED_LINES, headerOptions: FILE_HEADERS_ONLY }
  const patch = createTwoFilesPatch(oldName, name, from, to, undefined, undefined, options)
  const diff = patch ? withShortLines(patch) : `--- ${oldName}\n+++ ${name}\n${marked('-', from)}${marked('+', to)}`
  if (diff.length <= LONGEST_DIFF_CHARS) return diff
  const fingerprint = createHash('sha256').update(changeIn(diff)).digest('hex').slice(0, 16)
  return `${FINGERPRINT}${fingerprint}]\n${capText(diff, LONGEST_DIFF_CHARS)}`
}

/** What a diff removes and adds, without where that is and what stands around it. */
export function changeIn(diff: string): string {
  const lines = diff.split('\n')
  return (diff.startsWith(FINGERPRINT) ? lines.slice(0, 1) : lines.filter((line) => /^[-+]/.test(line))).join('\n')
}

const marked = (sign: string, text: string): string =>
  (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map((line) => `${sign}${line}${line.endsWith('\n') ? '' : '\n'}`).join('')

/** Leaves out only what stays the same, so that a change in a minified file can be seen. */
function withShortLines(patch: string): string {
  const lines = patch.split('\n')
  for (const [index, line] of lines.entries()) {
    if (line.length <= 2 * CONTEXT_CHARS) continue
    if (line.startsWith(' ')) lines[index] = `${line.slice(0, CONTEXT_CHARS)}[…]`.toWellFormed()
    // A note on a missing line end may stand between the two.
    const partner = index + (lines[index + 1]?.startsWith('\\') ? 2 : 1)
    const added = lines[partner]
    if (line.startsWith('-') && added?.startsWith('+')) [lines[index], lines[partner]] = aroundChange(line, added)
  }
  return lines.join('\n')
}

function aroundChange(removed: string, added: string): [string, string] {
  const shorter = Math.min(removed.length, added.length)
  let head = 1
  while (head < shorter && removed[head] === added[head]) head++
  let tail = 0
  while (head + tail < shorter && removed.at(-1 - tail) === added.at(-1 - tail)) tail++
  const start = Math.max(1, head - CONTEXT_CHARS)
  const cut = Math.max(0, tail - CONTEXT_CHARS)
  const shorten = (line: string): string =>
    `${line[0]}${start > 1 ? '[…]' : ''}${line.slice(start, line.length - cut)}${cut > 0 ? '[…]' : ''}`.toWellFormed()
  return [shorten(removed), shorten(added)]
}
