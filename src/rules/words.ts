import type * as bash from 'unbash'
import type { Word } from '../core/actions/rulings.ts'

/** The shell splits what comes of these into any number of words. */
const isSplit = (part: bash.WordPart): boolean =>
  part.type === 'DoubleQuoted'
    ? part.parts.some(({ type, text }) => type !== 'Literal' && /^\$\{?[^(]*@/.test(text))
    : !isLiteral(part) && /[$`]/.test(part.text)

const isLiteral = (part: bash.WordPart): part is bash.LiteralPart | bash.SingleQuotedPart | bash.AnsiCQuotedPart =>
  part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted'

/** A word as its program gets it, with quotes and escapes taken off, or as much as is known of it. */
export function wordOf({ text, value, parts }: bash.Word): Word {
  if (text.startsWith('~')) return { text, prefix: text.startsWith('~/') && !parts?.some(isSplit) ? '/' : '' }
  if (parts?.some(isSplit)) return { text, prefix: '' }
  const [beforeTilde] = /^\w+\+?=(?=(?:.*:)?~)/.exec(text) ?? []
  if (beforeTilde) return { text, prefix: beforeTilde }
  const pieces = parts?.flatMap((each): readonly bash.WordPart[] =>
    each.type === 'DoubleQuoted' ? each.parts : [each],
  )
  const unknownAt = pieces?.findIndex((piece) => !isLiteral(piece)) ?? -1
  const known =
    unknownAt < 0
      ? value
      : (pieces ?? [])
          .slice(0, unknownAt)
          .filter(isLiteral)
          .map((piece) => piece.value)
          .join('')
  const unquoted = parts?.map((part) => (part.type.endsWith('Quoted') ? '' : part.text)).join('') ?? text
  if (mayExpand(unquoted.replace(/\\./gs, ''))) return { text, prefix: known.slice(0, known.search(/[*?[{]|$/)) }
  return unknownAt < 0 ? value : { text, prefix: known }
}

/** Bash finds braces and globs in odder places than the parser does, as in `{a},b}`. */
function mayExpand(unquoted: string): boolean {
  const between = (open: string, close: string): string =>
    unquoted.includes(open) ? unquoted.slice(unquoted.indexOf(open), unquoted.lastIndexOf(close) + 1) : ''
  return /[*?]/.test(unquoted) || between('[', ']') !== '' || /,|\.\./.test(between('{', '}'))
}

const PLAIN_ARITHMETIC = /^[\d\s+\-*/%()<>=!]*$/

/** Bash evaluates a variable in arithmetic as more arithmetic, and runs the `a[$(…)]` that it finds there. */
export function evaluatesVariables(node: bash.SyntaxNode): boolean {
  const isPlain = (word: bash.Word | undefined): boolean => !word || PLAIN_ARITHMETIC.test(word.text)
  switch (node.type) {
    case 'ArithmeticExpansion':
      return !PLAIN_ARITHMETIC.test(node.text.slice(1))
    case 'ArithmeticCommand':
    case 'ArithmeticFor':
      return true
    case 'TestUnary':
      return node.operator === '-v' || node.operator === '-R'
    case 'TestBinary':
      return /^-(?:eq|ne|[lg][te])$/.test(node.operator) && !(isPlain(node.left) && isPlain(node.right))
    case 'ParameterExpansion': {
      const { prefix, index, operation } = node
      if (prefix === '!' || (index && !/^(?:\d+|[@*])$/.test(index.text))) return true
      if (operation?.type === 'Slice') return !(isPlain(operation.offset) && isPlain(operation.length))
      // Inside double quotes, bash reads the quotes of such an operand in ways of its own.
      if (/['"`\\]|[$<>]\(/.test(node.text.slice(2))) return true
      if (operation?.type === 'Default') return operation.operator.endsWith('=')
      return operation?.type === 'Transform' || operation?.type === 'Unknown'
    }
    default:
      return false
  }
}
