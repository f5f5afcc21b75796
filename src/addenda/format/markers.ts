import type { Nodes } from 'mdast'
import { MARKER } from './contract.ts'
import { parseMarkdown, walk } from './markdown.ts'

/** A line that marks an addendum, or is meant to. */
export interface Marker {
  index: number
  /** The line of its rule, or its own if it has none. */
  start: number
  /** False if the marker is missing, or shares its line. */
  standsAlone: boolean
  /** The code, HTML or table that it is inside. */
  block?: Nodes
}

export const isRule = (line = ''): boolean => /^(?:─{12,16}|---)$/.test(line.trim())
const looksLikeRule = (line = ''): boolean => /^(?:[─━—–-]{2,}|[*_=]{3,})$/.test(line.trim())

function markerAt(lines: string[], index: number): Marker | undefined {
  const bare = (at: number): string => lines[at]?.trim().replace('\uFE0F', '') ?? ''
  const line = bare(index)
  const start = looksLikeRule(lines[index - 1]) ? index - 1 : index
  if (line === MARKER || (line === '+' && start < index)) return { index, start, standsAlone: true }
  // Dashes are everyday Markdown. Only the drawn rule says by itself that an addendum is meant.
  const next = bare(index + 1) || bare(index + 2)
  const lacksMarker = /^─{12,16}(?:\s*[➕+].*)?$/u.test(line) && next !== MARKER && bare(index + 1) !== '+'
  const sharesLine = bare(index - 1) === '---' && line.startsWith(MARKER)
  return lacksMarker || sharesLine ? { index, start, standsAlone: false } : undefined
}

export function markersIn(markdown: string, lines: string[]): Marker[] {
  const markers = [...lines.keys()].flatMap((index) => markerAt(lines, index) ?? [])
  if (markers.length === 0) return []
  const blockOfLine = new Map<number, Nodes>()
  for (const node of walk(parseMarkdown(markdown), ({ type }) => type !== 'paragraph' && type !== 'table')) {
    if (!node.position || !['code', 'html', 'table'].includes(node.type)) continue
    for (let line = node.position.start.line; line <= node.position.end.line; line++) blockOfLine.set(line - 1, node)
  }
  return markers.map((marker) => ({ ...marker, block: blockOfLine.get(marker.index) }))
}
