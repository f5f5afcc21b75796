import { framesIn } from './frames.ts'
import { termsOf } from './subject.ts'
import { isPast, type Word } from './tagger.ts'
import { themeOf } from './themes.ts'
import { emotionOf, OCCASIONS, PEOPLE } from './vocabulary.ts'

const SHAPES: [RegExp, string][] = [
  [/^(?:mon|tues|wednes|thurs|fri|satur|sun)day$/, 'DAY'],
  [/^(?:january|february|march|april|june|july|august|september|october|november|december)$/, 'MONTH'],
  [/^\d+(?:st|nd|rd|th)$/, 'NTH'],
  [/^(?:days?|weeks?|months?|weekend|fortnight)$/, 'SPAN'],
  [/^(?:my|our)$/, 'MY'],
]

const TIME_SHAPE = /^(?:DAY|MONTH|NTH|SPAN|tomorrow)$/
const OPEN_CLASS = /^(?:NOUN|PROPN|ADJ|NUM|X|SYM)$/

/** What kind of word it is, so that "my visa expires in May" teaches something about "our lease ends in June". */
function shapeOf(word: Word): string {
  const { text, lemma, pos, isStopWord } = word
  const shape = SHAPES.find(([pattern]) => pattern.test(text))?.[1]
  if (shape) return shape
  if (/^(?:today|tonight|tomorrow|yesterday|next|last)$/.test(text)) return text
  if (PEOPLE.has(lemma)) return 'PERSON'
  if (isPast(word)) return 'PAST'
  if (pos === 'VERB' && !isStopWord) return text.endsWith('ing') ? 'DOING' : 'VERB'
  return OPEN_CLASS.test(pos) && !isStopWord ? pos.replace('PROPN', 'NOUN') : text
}

const runsOf = (items: readonly string[], length: number): string[] =>
  items.slice(length - 1).map((_, start) => items.slice(start, start + length).join(' '))

/** Marks of the whole sentence, which also count in pairs. */
function traitsOf(words: readonly Word[], shapes: readonly string[], plain: string): string[] {
  const traits = {
    question: /\?|^(?:how|what|whats|why|where|who|which|can you|could you|is|are|does|should)\b/.test(plain),
    i: /\b(?:i|we)\b/.test(plain),
    my: shapes.includes('MY'),
    you: /\byour?\b/.test(plain),
    not: /\b(?:not|no|never)\b/.test(plain),
    still: /\b(?:still|yet|keeps?|been|since)\b/.test(plain),
    past: shapes.includes('PAST') || /\b(?:was|were)\b/.test(plain),
    time: shapes.some((shape) => TIME_SHAPE.test(shape)),
    person: shapes.includes('PERSON'),
    occasion: words.some(({ lemma }) => OCCASIONS.has(lemma)),
    feeling: emotionOf(words) > 0.5,
    nameless: termsOf(words).length === 0,
    short: words.length <= 4,
    long: words.length > 16,
  }
  const fields = words.flatMap(({ lemma }) => {
    const theme = themeOf(lemma)
    return theme ? [theme.name === 'code' ? 'code' : theme.field, ...(theme.name === 'code' ? [] : ['theme'])] : []
  })
  const marks = Object.entries(traits).flatMap(([name, holds]) => (holds ? [name] : []))
  return [...new Set([...marks, ...fields, ...framesIn(plain)])].sort()
}

/** What the classifier sees of a sentence. */
export function featuresOf(words: readonly Word[]): Set<string> {
  const texts = words.map(({ text }) => text)
  const shapes = words.map(shapeOf)
  const plain = texts.join(' ')
  const traits = traitsOf(words, shapes, plain)
  const framed = (items: readonly string[]): string[] => ['^', ...items, '$']
  return new Set([
    'always',
    ...texts,
    ...words.map(({ lemma }) => `~${lemma}`),
    ...words.flatMap(({ lemma }) => themeOf(lemma) ?? []).map(({ name }) => `#${name}`),
    ...runsOf(framed(texts), 2),
    ...runsOf(framed(shapes), 2),
    ...runsOf(framed(shapes), 3),
    ...traits.flatMap((trait, index) => traits.slice(index).map((other) => `+${trait}+${other}`)),
  ])
}
