import { isBareAssent, plainWords } from '../core/phrases.ts'
import type { Relation, StopFinding } from '../core/vocabulary.ts'

const STOP =
  /^(?:please |no |oh )*(?:stop|abort|wait|hold on|hang on|never ?mind|cancel)(?: (?:it|that|this|now|please|stop|wait))*$/
const REDIRECT = /^\W*(?:stop|abort|wait|hold on|never ?mind|cancel that)\s*[,.!;:—–-]+\s*\S/i
const OTHER_SUBJECT = /^(?:what|who|where|when|how|why)\b/i

export function judgeStop(text: string): StopFinding {
  if (STOP.test(plainWords(text))) return 'stop'
  return REDIRECT.test(text) ? 'redirect' : 'none'
}

export function judgeRelation(plan: string, reply: string): Relation {
  if (isBareAssent(reply)) return 'assent'
  const planWords = new Set(plainWords(plan).split(' '))
  const words = plainWords(reply).split(' ')
  const touchesPlan = words.some((word) => word.length > 3 && planWords.has(word))
  return OTHER_SUBJECT.test(reply) && words.length > 5 && !touchesPlan ? 'unrelated' : 'change'
}

export function judgePause(messages: readonly { at: number; author: string; text: string }[]): number {
  return messages.at(-1)?.text.trimEnd().endsWith('?') ? 4000 : 10_000
}
