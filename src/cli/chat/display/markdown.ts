import { present } from '../../../core/invariants.ts'
import { wrap } from '../../terminal/layout.ts'
import { printable } from '../../terminal/printable.ts'
import type { Style } from '../../terminal/style.ts'

const FENCE = /^\s*(`{3,}|~{3,})/
const INLINE = /`([^`]+)`|\*\*(\S(?:[^*]*\S)?)\*\*/g

export interface TerminalPage {
  style: Style
  /** In columns; infinite in a pipe. */
  width: number
}

/**
 * The rows for the part of a reply between two offsets. It goes line by line, because a printed row can't be changed:
 * only a code fence carries over from earlier lines.
 */
export function replyRows(reply: string, from: number, to: number, page: TerminalPage): string[] {
  let fence = reply.slice(0, from).split('\n').reduce(fenceAfter, undefined)
  const lines = printable(reply.slice(from, to)).replace(/\n$/, '').split('\n')
  if (!Number.isFinite(page.width)) return lines
  return lines.flatMap((line) => {
    const wasInCode = fence !== undefined
    fence = fenceAfter(fence, line)
    if (wasInCode && fence) return wrap(page.style.cyan(line), page.width, '  ')
    return wasInCode || fence ? wrap(page.style.dim(line), page.width, '  ') : proseRows(line, page)
  })
}

function fenceAfter(fence: string | undefined, line: string): string | undefined {
  const marks = FENCE.exec(line)?.[1]
  if (fence === undefined) return marks
  return marks?.startsWith(fence) && line.trim() === marks ? undefined : fence
}

function proseRows(line: string, { style, width }: TerminalPage): string[] {
  const heading = /^#{1,6} +(.+)$/.exec(line)?.[1]
  if (heading && style.isOn) return wrap(style.bold(inline(heading, style)), width, '  ')
  const [, indent = '', marker = '', rest = line] = /^( {0,12})([-*+] |\d{1,3}[.)] |> )(.*)$/.exec(line) ?? []
  return wrap(inline(rest, style), width, `  ${indent}${marker.replace(/^[-*+]/, '•')}`)
}

/** Without styles, the marks are all the emphasis there is, so they stay. */
function inline(text: string, style: Style): string {
  if (!style.isOn) return text
  return text.replace(INLINE, (_, code?: string, bold?: string) =>
    code ? style.cyan(code) : style.bold(present(bold, 'code or bold text')),
  )
}
