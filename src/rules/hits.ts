import { climbsOut, matchesInOrder, matchesPath, matchesText, wordsOfPattern } from '../core/actions/patterns.ts'
import type { Word } from '../core/actions/rulings.ts'
import type { FoundPart } from './found-part.ts'
import { mayBeOption, programName, textOf } from './programs.ts'

// Whether a pattern may be about a part, which is enough to tighten a gate. So this is generous where `covers` is strict.

export type Hit = 'yes' | 'maybe' | undefined

export function hits(pattern: string, part: FoundPart): Hit {
  if (part.kind === 'text') return hitsText(pattern, part.text)
  if (part.kind === 'command') return hitsCommand(wordsOfPattern(pattern), part.words, part.runsArguments)
  if (part.doubt !== undefined) return undefined
  const lower = pattern.toLowerCase()
  const isAnywhere = lower.startsWith('**') || !lower.replace(/\/$/, '').includes('/')
  const isInside = part.path !== part.absolutePath
  const isHit = [part.path, part.absolutePath, ...(part.writtenPaths ?? [])].some((path) => {
    const isComparable = path.startsWith('/')
      ? lower.startsWith('/') || (isAnywhere && !isInside)
      : !lower.startsWith('/')
    return isComparable && matchesPath(lower, path.toLowerCase())
  })
  if (isHit) return part.isMention ? 'maybe' : 'yes'
  // Moving or deleting a folder does so to all that is in it.
  return part.kind === 'write' && lower.replace(/^\.\//, '').startsWith(`${part.path.toLowerCase()}/`)
    ? 'maybe'
    : undefined
}

/** Where a tool's argument is a command line or a query after all, these would start another. */
const SEPARATOR = /[;&|`<>\n\r]|\$\(/

export const coversText = (pattern: string, text: string): boolean =>
  pattern === '*' || pattern === text || (matchesText(pattern, text) && !SEPARATOR.test(text) && !climbsOut(text))

export function hitsText(pattern: string, text: string): Hit {
  const fits = (piece: string): boolean => matchesText(pattern.toLowerCase(), piece.trim().toLowerCase())
  if (fits(text)) return 'yes'
  const mayLeadThere = pattern.includes('/') && climbsOut(text)
  return mayLeadThere || text.split(SEPARATOR).some(fits) ? 'maybe' : undefined
}

const isProgram = (piece: string, word: string): boolean =>
  piece.includes('=') ? matchesText(piece, word) : matchesText(programName(piece), programName(word))

function hitsCommand(pattern: readonly string[], words: readonly Word[], runsArguments = false): Hit {
  const [head = '', ...rest] = pattern
  const [program, ...args] = words
  if (program === undefined) return undefined
  const fits = (piece: string, word: Word): boolean => matchesText(piece, textOf(word))
  if (matchesInOrder(pattern, words, '*', fits)) return 'yes'
  if (typeof program === 'string' && isProgram(head, program)) {
    if (matchesInOrder(rest, args, '*', fits)) return 'yes'
    if (mayHave(rest, args, head !== '*')) return 'maybe'
  }
  if (!runsArguments) return undefined
  const inner = args.flatMap((word): Word[] => (typeof word === 'string' ? word.split(/[\s;&|()`'"]+/) : [word]))
  const start = inner.findIndex((word) => (typeof word === 'string' ? isProgram(head, word) : word.prefix === ''))
  return start >= 0 && mayHave(rest, inner.slice(start), false) ? 'maybe' : undefined
}

/** Whether the pattern's words may all be among the arguments, in any order and however the options are spelt. */
function mayHave(pieces: readonly string[], args: readonly Word[], hasSubcommand: boolean): boolean {
  const [first = ''] = pieces
  const isSubcommand = hasSubcommand && /^[a-z][a-z-]*$/.test(first)
  return pieces.every((piece, index) => {
    if (piece === '*') return true
    const among = isSubcommand && index === 0 ? upToSubcommand(args) : args
    if (/^-[a-zA-Z]+$/.test(piece))
      return [...piece.slice(1)].every((letter) => args.some((word) => hasFlag(word, letter)))
    return among.some((word) => mayBe(word, piece))
  })
}

/** In `git -C app push`, the word after an option may be its value. */
function upToSubcommand(args: readonly Word[]): readonly Word[] {
  const isOption = (word: Word | undefined): boolean =>
    word !== undefined && (mayBeOption(word) || textOf(word).startsWith('+'))
  const at = args.findIndex((word, index) => !isOption(word) && !isOption(args[index - 1]))
  return at < 0 ? args : args.slice(0, at + 1)
}

/** `-f` is in `-rf`, and is often short for a long option that starts with it. */
function hasFlag(word: Word, letter: string): boolean {
  if (typeof word !== 'string') return mayBeOption(word)
  const [, short, long] = /^(?:-(\w+)|--(\w))/.exec(word.toLowerCase()) ?? []
  return (short ?? long ?? '').includes(letter.toLowerCase())
}

function mayBe(word: Word, piece: string): boolean {
  const plain = (text: string): string => text.replace(/^(?:\.\/)+|(?<=[^/])\/+$/g, '')
  if (typeof word !== 'string') {
    const [fixed = ''] = plain(piece).split('*')
    const prefix = plain(word.prefix)
    return (
      fixed.startsWith(prefix) || (piece.includes('*') && prefix.startsWith(fixed)) || matchesText(piece, word.text)
    )
  }
  if (!piece.startsWith('--')) return matchesText(plain(piece), plain(word))
  const [option = ''] = word.split('=')
  const isShortened = option.length > 2 && piece.startsWith(option)
  return matchesText(piece, word) || isShortened || (!word.startsWith('--') && hasFlag(word, piece.charAt(2)))
}
