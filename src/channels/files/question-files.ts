import { join } from 'node:path'
import { localTime } from '../active-hours.ts'
import type { Card, ChannelContext, Records } from '../channel.ts'
import { ARCHIVE, type Folder } from './folder.ts'
import { pendingFile, stampOf } from './pending-file.ts'
import { answerOf, findStamp, questionIdOf } from './response-file.ts'

/** A question that has a file. It is kept after the answer, so that a second response can be told why it is too late. */
export type Asked = {
  stamp: string
  sessionId: string
  /** What to press to answer it. */
  value: string
  /** The file as it was written, which tells a mere copy from an answer. */
  text: string
}

/** Editors and browsers add endings and counters to the name that was typed. Backups and partial downloads don't count. */
export const isResponse = (name: string): boolean =>
  /^response(?![a-z])[^~#]*$/i.test(name) &&
  !/\.(?:sw.|tmp|temp|bak|orig|part|crdownload|crswap)$|\.sb-|___$/i.test(name)

const pendingName = (stamp: string): string => `pending-${stamp}.md`

/** The files of each question, from its asking to its erasure. */
export class QuestionFiles {
  readonly #folder: Folder
  readonly #from: string
  readonly #context: ChannelContext
  readonly #byStamp: Records<Asked>
  readonly #stampByKey: Records<string>
  /** A burst of questions takes stamps ahead of the clock, and each need not search past all the others. */
  #lastTakenMs = 0

  constructor(folder: Folder, from: string, context: ChannelContext) {
    this.#folder = folder
    this.#from = from
    this.#context = context
    this.#byStamp = context.records('questions')
    this.#stampByKey = context.records('stamps')
  }

  find(stamp: string): Promise<Asked | undefined> {
    return this.#byStamp.get(stamp)
  }

  /** The stamp is stored before the file is written, so a crash in between leads to the same file. */
  async ask(key: string, sessionId: string, card: Card): Promise<string> {
    await this.#folder.prepare()
    const { timeZone, clock } = this.#context
    const stamp = (await this.#stampByKey.get(key)) ?? (await this.#freeStamp())
    let asked = await this.find(stamp)
    if (!asked) {
      const text = pendingFile(card, { from: this.#from, timestamp: localTime(clock.now(), timeZone), stamp })
      asked = { stamp, sessionId, value: card.input?.value ?? '', text }
      await this.#byStamp.put(stamp, asked, sessionId)
    }
    await this.#stampByKey.put(key, stamp, sessionId)
    if (!(await this.#folder.has(pendingName(stamp)))) await this.#folder.write(pendingName(stamp), asked.text)
    return stamp
  }

  /** A response that holds no answer goes along. One that does is left for the reader, which takes it or explains. */
  async archive(key: string): Promise<void> {
    const stamp = await this.#stampByKey.get(key)
    if (stamp === undefined) return
    await this.#folder.archive(pendingName(stamp))
    const draft = `response-${stamp}.md`
    const text = await this.#folder.readText(draft).catch(() => undefined)
    if (text !== undefined && answerOf(text, (await this.find(stamp))?.text) === '')
      await this.archiveResponse(draft, stamp)
  }

  /** In the archive a response is named after its question, whatever it was saved as. */
  async archiveResponse(name: string, stamp: string): Promise<void> {
    let archived = `response-${stamp}.md`
    for (let copy = 2; await this.#folder.has(join(ARCHIVE, archived)); copy++)
      archived = `response-${stamp}-${copy}.md`
    await this.#folder.archive(name, archived)
  }

  async erase(sessionId: string): Promise<void> {
    const own = (await this.#byStamp.all()).filter((asked) => asked.sessionId === sessionId)
    if (own.length === 0) return
    const stamps = new Set(own.map(({ stamp }) => stamp))
    const archived = (await this.#folder.names(ARCHIVE)).map((name) => join(ARCHIVE, name))
    for (const name of [...(await this.#folder.names()), ...archived]) {
      const text = isResponse(name) ? await this.#folder.skim(name) : ''
      if (stamps.has(findStamp(questionIdOf(text) ?? name) ?? '')) await this.#folder.remove(name)
    }
  }

  async #freeStamp(): Promise<string> {
    const { timeZone, clock } = this.#context
    for (let ms = Math.max(clock.now(), this.#lastTakenMs); ; ms += 1000) {
      this.#lastTakenMs = ms
      const stamp = stampOf(localTime(ms, timeZone))
      if (await this.find(stamp)) continue
      // Another store may have used this folder, and a stray response must not answer a question that it never saw.
      const names = [pendingName(stamp), join(ARCHIVE, pendingName(stamp)), `response-${stamp}.md`]
      if (!(await Promise.all(names.map((name) => this.#folder.has(name)))).includes(true)) return stamp
    }
  }
}
