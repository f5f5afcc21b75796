const FENCE = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})(.*)$/
const CONTINUES_A_BLOCK = /^(?:\s|[-*+](?:\s|$)|\d+[.)](?:\s|$))/
/** A link or footnote definition reaches across the whole text. */
const DEFINITION = /^ {0,3}\[[^\]\n]+\]:/m

export interface Block {
  offset: number
  text: string
}

/** Cuts Markdown where the parts render as the whole would, so that streaming parses only the last part again. */
export function splitBlocks(markdown: string): Block[] {
  if (DEFINITION.test(markdown)) return [{ offset: 0, text: markdown }]
  const starts = [0]
  let offset = 0
  let fence: string | undefined
  let followsBlank = false
  for (const line of markdown.split('\n')) {
    const isBlank = line.trim() === ''
    if (!fence && followsBlank && !isBlank && !CONTINUES_A_BLOCK.test(line)) starts.push(offset)
    const [, marks, rest] = FENCE.exec(line.trimEnd()) ?? []
    if (!fence) fence = marks
    else if (marks?.startsWith(fence) && !rest) fence = undefined
    followsBlank = isBlank
    offset += line.length + 1
  }
  return starts.map((start, index) => ({ offset: start, text: markdown.slice(start, starts[index + 1]) }))
}
