import { join } from 'node:path'
import { proseOf } from '../../src/addenda/language/prose.ts'
import { sentencesOf } from '../../src/addenda/language/tagger.ts'
import type { Conversation } from '../../src/addenda/replay.ts'
import { type Chat, readRows } from '../judges/data.ts'
import { DATA, digestOf, type Labelled, readSentences } from './corpus.ts'

export const GITTER_CREDIT = 'Trained on freeCodeCamp/gitter-history, copyright 2016 Free Code Camp, BSD-3-Clause.'

/** The labelled sentences of the public chat in a data folder. The repository holds only their digests. */
export function gitterSentencesIn(folder: string): Labelled[] {
  const labels = new Map(readSentences(join(DATA, 'gitter-labels.lst')).map(({ text, label }) => [text, label]))
  const messages = [
    ...readRows<Chat>(folder, 'bursts.jsonl').flatMap(({ messages }) => messages),
    ...readRows<Conversation>(folder, 'long.jsonl').flatMap(({ turns }) => turns),
  ]
  const sentences = new Set(messages.flatMap(({ text }) => proseOf(text).flatMap(sentencesOf)))
  return [...sentences].flatMap((text) => {
    const label = labels.get(digestOf(text))
    return label ? [{ text, label }] : []
  })
}
