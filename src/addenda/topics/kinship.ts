import { themeOf } from '../language/themes.ts'
import { PEOPLE, TIME_NOUNS, VAGUE_NOUNS } from '../language/vocabulary.ts'
import type { Topic } from './topic.ts'

const SHARED = { thing: 1, theme: 0.5, person: 0.4, word: 0.25 }

const themesOf = (words: readonly string[]): Set<string> => new Set(words.flatMap((word) => themeOf(word)?.name ?? []))

/** How much some words have in common with each topic, since people seldom end a matter in the words that began it. */
export function kinshipWith(words: readonly string[]): (topic: Topic) => number {
  const said = [...new Set(words)].filter((word) => !TIME_NOUNS.has(word) && !VAGUE_NOUNS.has(word))
  const themes = themesOf(words)
  return ({ terms, content }) => {
    const known = [...terms, ...content]
    const worthOf = (word: string): number => {
      if (!known.includes(word)) return 0
      if (PEOPLE.has(word)) return SHARED.person
      return terms.includes(word) ? SHARED.thing : SHARED.word
    }
    const sharesTheme = !themes.isDisjointFrom(themesOf(known))
    return said.reduce((sum, word) => sum + worthOf(word), sharesTheme ? SHARED.theme : 0)
  }
}
