import type { Root, RootContent } from 'mdast'
import { wordsOf } from './markdown.ts'

const HTML_DATA = /^\s*<(?:table|pre)[\s>]/i
/** Where one printed value ends and the next begins. */
const BETWEEN_VALUES = /(?<=[}\]])\s*\n(?=[{[])/

function isJson(text: string): boolean {
  try {
    JSON.parse(text.trim())
    return true
  } catch {
    return false
  }
}

const isJsonOnly = (text: string): boolean => isJson(text) || text.split(BETWEEN_VALUES).every(isJson)

/** A reply that is only JSON, code or a table may be read by a program, which an addendum would break. */
export function canCarryAddenda(markdown: string, tree: Root): boolean {
  function isData(block: RootContent): boolean {
    if (block.type !== 'paragraph') return block.type === 'code' || block.type === 'table'
    const isCode = block.children.some(({ type }) => type === 'inlineCode') && wordsOf(block, '').trim() === ''
    return isCode || isJsonOnly(markdown.slice(block.position?.start.offset, block.position?.end.offset))
  }
  const isHtmlData = tree.children.every(({ type }) => type === 'html') && HTML_DATA.test(markdown)
  return !tree.children.every(isData) && !isJsonOnly(markdown) && !isHtmlData
}
