import { hash } from 'node:crypto'
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import type { Composition } from '../../src/addenda/compose.ts'
import { askWith } from '../../src/addenda/model/ask.ts'
import { repliesIn } from '../../src/addenda/replay.ts'
import { parseConfig } from '../../src/config/index.ts'
import type { Consult } from '../../src/runtime/agent/agent.ts'
import { systemClock } from '../../src/runtime/clock.ts'
import { readConversation } from './corpus.ts'

export const RUNS = join(import.meta.dirname, 'data', 'runs')

const CONFIG = parseConfig({ timeZone: 'UTC' })

export type Request = Pick<Parameters<Consult>[0], 'instructions' | 'prompt'>

export interface Progress {
  /** The replies before the first request that has no answer. */
  replies: (Composition & { index: number })[]
  next?: Request
  /** How many stored answers are to requests that are no longer made. */
  stale: number
}

const digestOf = (text: string): string => hash('sha256', text).slice(0, 8)
const keyOfRequest = ({ instructions, prompt }: Request): string => digestOf(`${instructions}\n${prompt}`)

/** A verdict holds only for these words at this point of a conversation. */
export const keyOfAddendum = (index: number, text: string): string => digestOf(`${index} ${text}`)

/**
 * One model's answers, and the verdicts on them, in a folder. For each conversation, `ID.answers` has lines of a
 * request's digest and its answer, and `ID.verdicts` lines of an addendum's key, `yes` or `no`, and why.
 */
export class Run {
  readonly #folder: string

  /** `name` is a folder in `data/runs`, or an absolute path. */
  constructor(name: string) {
    this.#folder = resolve(RUNS, name)
  }

  conversationIds(): string[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : []
    return names
      .filter((name) => name.endsWith('.answers'))
      .map((name) => basename(name, '.answers'))
      .sort()
  }

  pathOf(id: string, kind: 'answers' | 'verdicts'): string {
    return join(this.#folder, `${id}.${kind}`)
  }

  /** Replays the conversation with the stored answers, as far as they go. */
  async progress(id: string): Promise<Progress> {
    const answers = this.#read(id, 'answers')
    const progress: Progress = { replies: [], stale: answers.size }
    const consult: Consult = async (request) => {
      const answer = answers.get(keyOfRequest(request))
      if (answer === undefined) progress.next = request
      else progress.stale--
      return answer ?? ''
    }
    const ask = askWith(consult, systemClock, CONFIG.addenda.modelTimeMs)
    for await (const reply of repliesIn(readConversation(id), CONFIG, ask)) {
      if (progress.next) break
      progress.replies.push(reply)
    }
    return progress
  }

  /** It is kept on one line, and otherwise as it came: a malformed answer counts as the product counts it. */
  store(id: string, request: Request, answer: string): void {
    mkdirSync(this.#folder, { recursive: true })
    appendFileSync(
      this.pathOf(id, 'answers'),
      `${keyOfRequest(request)} ${answer.trim().replace(/\s*[\r\n]\s*/g, ' ')}\n`,
    )
  }

  /** Whether each rated addendum was useful, by its key. */
  verdicts(id: string): Map<string, boolean> {
    const verdicts = this.#read(id, 'verdicts')
      .entries()
      .map(([key, verdict]): [string, boolean] => {
        const word = /^(yes|no)\b/i.exec(verdict)?.[1]
        if (!word) throw new Error(`${this.pathOf(id, 'verdicts')}: expected "yes" or "no" after "${key}".`)
        return [key, word.toLowerCase() === 'yes']
      })
    return new Map(verdicts)
  }

  #read(id: string, kind: 'answers' | 'verdicts'): Map<string, string> {
    const path = this.pathOf(id, kind)
    const lines = existsSync(path) ? readFileSync(path, 'utf8').split(/\r?\n/) : []
    const entries = lines
      .map((line) => /^\[?([^\s\]]+)\]?\s*(.*)$/s.exec(line.trim()))
      .filter((match) => match !== null)
    return new Map(entries.map(([, key = '', rest = '']) => [key, rest]))
  }
}
