import { present } from '../../core/invariants.ts'
import { isBareAssent } from '../../core/language/phrases.ts'
import type { Check } from './schema.ts'
import { GROUP_WORDS, type Group, wordsOf } from './words.ts'

/** Where somebody takes back what they have just said: "disk, no, memory". */
const SECOND_THOUGHT =
  /\b(?:no|nope|sorry|oops)\s*[,.!;:—–]|\bno\b(?=[^,;.]{1,80}\binstead\b(?! of))|\b(?:actually|i meant?)\b/i
const CLAUSE_END = /[.;!?\n]|,\s*(?=(?:just|only|but|then|run|check|do|try)\b)/i
const LEAVES_OUT = /\b(?:no|not|dont|never|skip|except|excluding|without|drop|instead of|rather than|all but)\b/
const TURNS_BACK = /\b(?:but|just|only|then)\b/
const ADDS = /^\W*and\b|\b(?:also|too|as well|plus|add)\b/i
const REPLACES = /\b(?:instead|rather)\b/i
const ONLY = /\b(?:only|just)\b/i
/** "Not disk, memory" wants memory, unlike "not disk, memory or load". */
const NOT_THIS_BUT_THAT = /^(\W*not [^,]+),(?!.*\b(?:n?or|and|n?either)\b)([^,]+)$/i
const ASKS_ABOUT = /^\W*(?:help|explain|describe|what (?:does|do|would|will)\b.*\b(?:do|run|check|mean))\b/i

export interface Vocabulary {
  checks: readonly Check[]
  groups: Record<Group, readonly Check[]>
}

export interface CheckRequest {
  /** What to run, in order. */
  checks: Check[]
  /** What somebody only asked about. */
  explain: Check[]
  /** Whether any check was named at all, if only to be left out. */
  understood: boolean
}

interface Mention {
  checks: readonly Check[]
  isLeftOut: boolean
}

/** Reads a batch of messages. `corrected` is what was about to run when they came, which they amend or replace. */
export function readRequest(
  texts: readonly string[],
  vocabulary: Vocabulary,
  corrected: readonly Check[],
): CheckRequest {
  const request: CheckRequest = { checks: [...corrected], explain: [], understood: false }
  let replaces = true
  for (const text of texts) {
    if (ASKS_ABOUT.test(text)) {
      request.explain.push(...mentionsIn(text, vocabulary).flatMap(({ checks }) => checks))
      continue
    }
    for (const [index, part] of text.split(SECOND_THOUGHT).entries()) {
      replaces ||= index > 0
      const mentions = mentionsIn(part, vocabulary)
      if (mentions.length === 0) continue
      // "This instead of that" swaps one check, and keeps the others.
      const swaps = mentions.some(
        ({ checks, isLeftOut }) => isLeftOut && checks.some((each) => request.checks.includes(each)),
      )
      const startsAnew = ONLY.test(part) || (!swaps && (replaces || REPLACES.test(part)))
      request.checks = amend(request.checks, mentions, startsAnew && !ADDS.test(part))
      request.understood = true
      replaces = false
    }
  }
  if (request.understood) return request
  const agrees = texts.every(isBareAssent) && corrected.length === 0
  return { ...request, checks: agrees ? [...vocabulary.groups.next] : [], understood: agrees }
}

function amend(plan: readonly Check[], mentions: readonly Mention[], replaces: boolean): Check[] {
  const wanted = mentions.flatMap(({ checks, isLeftOut }) => (isLeftOut ? [] : checks))
  const leftOut = mentions.flatMap(({ checks, isLeftOut }) => (isLeftOut ? checks : []))
  // "Not all, just disk" wants disk, and "all but disk" does not: the narrower mention wins.
  const insisted = mentions.flatMap(({ checks, isLeftOut }) => (!isLeftOut && checks.length === 1 ? checks : []))
  const kept = replaces && wanted.length > 0 ? [] : plan
  return [...new Set([...kept, ...wanted])].filter((check) => insisted.includes(check) || !leftOut.includes(check))
}

function mentionsIn(text: string, { checks, groups }: Vocabulary): Mention[] {
  const named = checks.flatMap((check) =>
    [check.name, ...check.aliases].map((name) => ({ words: wordsOf(name), checks: [check] })),
  )
  const phrasesOf = (group: Group): Phrase[] =>
    GROUP_WORDS[group].map((word) => ({ words: [word], checks: groups[group] }))
  const find = (phrases: Phrase[]): Mention[] => {
    const longestFirst = phrases.toSorted((a, b) => b.words.length - a.words.length)
    // A name may hold a full stop, as in "node.js", so only one before a space ends a clause.
    const clauses = text
      .replace(NOT_THIS_BUT_THAT, '$1 but $2')
      .replace(/\.(?=\S)/g, ' ')
      .split(CLAUSE_END)
    return clauses.flatMap((clause) => scan(wordsOf(clause), longestFirst))
  }
  // In "disk again" and "memory next", the name says it all.
  const plain = find([...named, ...phrasesOf('all')])
  if (plain.some(({ isLeftOut }) => !isLeftOut) && !/\ball (?:the |that )?fail/i.test(text)) return plain
  const failed = find(phrasesOf('failed'))
  const vague = failed.length > 0 ? failed : find([...phrasesOf('again'), ...phrasesOf('next')])
  return [...vague, ...plain.filter(({ isLeftOut }) => isLeftOut)]
}

interface Phrase {
  words: string[]
  checks: readonly Check[]
}

function scan(words: readonly string[], phrases: readonly Phrase[]): Mention[] {
  const mentions: Mention[] = []
  let between: string[] = []
  let isLeftOut = false
  for (let at = 0; at < words.length; ) {
    const phrase = phrases.find((each) => each.words.every((word, offset) => isSame(word, words[at + offset])))
    if (!phrase) {
      between.push(present(words[at++], 'the next word'))
      continue
    }
    const followsGroup: boolean = !isLeftOut && (mentions.at(-1)?.checks.length ?? 0) > 1
    const lead: string = `${followsGroup && between.includes('but') ? 'all but' : ''} ${between.join(' ')}`
    isLeftOut = LEAVES_OUT.test(lead) || (isLeftOut && !TURNS_BACK.test(lead))
    mentions.push({ checks: phrase.checks, isLeftOut })
    between = []
    at += phrase.words.length
  }
  return mentions
}

const isSame = (word: string, typed: string | undefined): boolean => typed === word || typed === `${word}s`
