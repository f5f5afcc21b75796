import model from 'wink-eng-lite-web-model'
import winkNLP, { type ItsFunction, type WinkMethods } from 'wink-nlp'
import { withTimesInFull } from './short-times.ts'

export interface Word {
  /** In lower case. */
  text: string
  lemma: string
  /** A Universal Dependencies tag, such as NOUN. */
  pos: string
  isStopWord: boolean
  /** Whether the language model knows it. */
  isEnglish: boolean
}

/** The library keeps every unknown word that it meets, so it is replaced after this much text. */
const RENEW_AFTER_CHARS = 5_000_000

const SHORT_FORMS: [RegExp, string][] = [
  [/[’‘]/g, "'"],
  [/\bcan'?t\b|\bcannot\b/gi, 'can not'],
  [/\bwon'?t\b/gi, 'will not'],
  [/\b(do|does|did|is|are|was|were|has|have|had|should|could|would)n'?t\b/gi, '$1 not'],
  [/\bi'?m\b/gi, 'I am'],
  [/\bi'll\b|(?<=^|\b(?:and|so|but|then|ok|okay|sure|well|yeah|think),? )ill\b/gi, 'I will'],
  [/\bi'?ve\b/gi, 'I have'],
  [/\b(it|that|he|she|there|what)'s\b/gi, '$1 is'],
  [/\b(that|he|she|there|what)s\b/gi, '$1 is'],
  [/\b(they|you)re\b/gi, '$1 are'],
  [/\blet'?s\b/gi, 'let us'],
  [/'ll\b/g, ' will'],
  [/'ve\b/g, ' have'],
  [/'re\b/g, ' are'],
  [/'d\b/g, ' would'],
  [/\b(?:and I|and me) (?=are\b)/g, 'and we '],
  [/\bgonna\b/gi, 'going to'],
  [/\bwann?a\b/gi, 'want to'],
  [/\bgotta\b/gi, 'have to'],
  [/(?<=\b(?:a|the|my|first) )(?:5|10)k\b(?! [a-z]+s\b)/gi, 'race'],
  [/\bappts?\b/gi, 'appointment'],
  [/\bb-?day\b/gi, 'birthday'],
  [/\bu\b/g, 'you'],
  [/\bi\b/g, 'I'],
]

/** Loading these a second time corrupts them. */
const loaded = new Map<unknown, unknown>()
const once = (load: unknown) => (): unknown => {
  if (!loaded.has(load)) loaded.set(load, (load as () => unknown)())
  return loaded.get(load)
}
const load = (): WinkMethods => winkNLP({ ...model, metaCER: once(model.metaCER) }, ['sbd', 'pos'])

let current: WinkMethods | undefined
let charsRead = 0

/** Built on first use: that takes a fifth of a second, for which a server's start need not wait. */
function reader(): WinkMethods {
  if (!current || charsRead > RENEW_AFTER_CHARS) [current, charsRead] = [load(), 0]
  return current
}

export function sentencesOf(line: string): string[] {
  return /[.!?]./.test(line) ? reader().readDoc(line).sentences().out() : [line]
}

/** The words of an English text, with short forms such as "I'll" written out. */
export function tag(text: string): Word[] {
  charsRead += text.length
  const nlp = reader()
  const doc = nlp.readDoc(SHORT_FORMS.reduce((long, [short, full]) => long.replace(short, full), withTimesInFull(text)))
  const tokens = doc.tokens()
  const lemmas = tokens.out(nlp.its.lemma as ItsFunction<string>)
  const tags = tokens.out(nlp.its.pos)
  const stops = tokens.out(nlp.its.stopWordFlag)
  return tokens.out().map((word, index) => ({
    text: word.toLowerCase(),
    lemma: String(lemmas[index] ?? word).toLowerCase(),
    pos: String(tags[index]),
    isStopWord: Boolean(stops[index]),
    isEnglish: !doc.isOOV(word.toLowerCase()),
  }))
}

export const isPast = ({ text, lemma, pos }: Word): boolean =>
  /^(?:VERB|AUX|ADJ)$/.test(pos) &&
  !/^(?:be|have)$/.test(lemma) &&
  (text.endsWith('ed') || (text !== lemma && !/(?:ing|s)$/.test(text)))
