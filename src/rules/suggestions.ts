import { MOST_PATTERNS } from '../config/rules.ts'
import { allowanceCovers, REDIRECTION_MARKS } from '../core/actions/patterns.ts'
import type { Part, Word } from '../core/actions/rulings.ts'
import { programName } from './programs.ts'

const LONGEST_SUGGESTION = 200

/** Their first word says what they do. */
const HAS_SUBCOMMANDS =
  /^(?:git|gh|p?npm|p?npx|yarn|bunx?|deno|node|python[\d.]*|pip\d?|uvx?|poetry|cargo|go|make|just|mvn|gradlew?|dotnet|bundle|ruby|perl|php|(?:ba|z|da)?sh|docker|podman|kubectl|helm|terraform|aws|gcloud|az|brew|apt(?:-get)?|systemctl)$/
/** After these, it takes another word to say so. */
const LEADS_ON = /^(?:run|exec|x|dlx|-m|compose|pr|issue|repo|stash|remote|tool)$/
/** With other arguments, these are not alike. */
const ONLY_AS_IT_IS = /^(?:rm|mv|dd|shred|chmod|chown|kill|pkill|killall|sudo|doas|su|ssh|scp|rsync|curl|wget|nc)$/

/** Patterns that cover all these parts and little else, or none if there are no such. */
export function suggestPatterns(parts: readonly Part[], isCommand: boolean): string[] {
  const patterns = [...new Set(parts.map((part) => suggestionFor(part, isCommand)))]
  const isCovered = (part: Part): boolean => patterns.some((each) => allowanceCovers(each, part, isCommand))
  const isReadable = patterns.length <= MOST_PATTERNS && patterns.every(({ length }) => length <= LONGEST_SUGGESTION)
  return isReadable && parts.every(isCovered) ? patterns : []
}

function suggestionFor(part: Part, isCommand: boolean): string {
  if (part.kind === 'text') return ''
  const isSpecial = Boolean(part.doubt ?? part.caution ?? part.askedBy)
  if (part.kind === 'command') return (isSpecial ? part.words : headOf(part.words)).map(asPatternWord).join(' ')
  const folder = part.path.slice(0, part.path.lastIndexOf('/') + 1)
  const isInside = part.path !== part.absolutePath
  const files = folder && isInside && !isSpecial ? `${folder}**` : folder ? part.path : `./${part.path}`
  return isCommand ? `${REDIRECTION_MARKS[part.kind]} ${files}` : files
}

function headOf(words: readonly Word[]): readonly Word[] {
  const [program = '', first, second] = words
  if (typeof program !== 'string' || program.includes('=')) return words
  const name = programName(program)
  if (ONLY_AS_IT_IS.test(name)) return words
  if (name === 'sed' && typeof first === 'string' && first.startsWith('-')) return [program, first, '*']
  if (!HAS_SUBCOMMANDS.test(name)) return [program, '*']
  const isName = (word: Word | undefined): word is string => typeof word === 'string' && !word.startsWith('-')
  if (typeof first === 'string' && LEADS_ON.test(first)) return isName(second) ? [program, first, second, '*'] : words
  return isName(first) ? [program, first, '*'] : words
}

function asPatternWord(word: Word): string {
  if (typeof word !== 'string') return '*'
  if (/^[^\s"']+$/.test(word)) return word
  return word.includes('"') ? `'${word}'` : `"${word}"`
}
