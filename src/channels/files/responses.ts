import { OPERATOR } from '../../core/people/people.ts'
import type { ChannelContext } from '../channel.ts'
import { isRefusal } from '../channel-error.ts'
import { codeOf, type Folder } from './folder.ts'
import { asLine } from './pending-file.ts'
import { isResponse, type QuestionFiles } from './question-files.ts'
import { answerOf, findStamp, questionIdOf } from './response-file.ts'

const STILL_MS = 2000
/** Reading takes its time by the lines, and holds up every session meanwhile. */
const MOST_LINES = 10_000
const ERROR_TITLE = '# Response Not Taken'

interface Sighting {
  version: string
  sinceMs: number
  /** Set once this version has been read: why it was not taken, or null if it holds no answer yet. */
  fault?: string | null
}

const errorName = (name: string): string =>
  `error-${findStamp(name) ?? (name.replace(/^response[-_ ]*|\..*$/gi, '').slice(0, 100) || 'response')}.md`

/** Reads each response file once it has been still, and takes it or explains beside it why not. */
export class Responses {
  readonly #folder: Folder
  readonly #questions: QuestionFiles
  readonly #context: ChannelContext
  readonly #seen = new Map<string, Sighting>()

  constructor(folder: Folder, questions: QuestionFiles, context: ChannelContext) {
    this.#folder = folder
    this.#questions = questions
    this.#context = context
  }

  /** Gives the time at which a file that is still changing can be read, and whether a response may yet come. */
  async scan(): Promise<{ stillAtMs: number | undefined; isAwaiting: boolean }> {
    const names = await this.#folder.names()
    for (const name of this.#seen.keys()) if (!names.includes(name)) this.#seen.delete(name)
    for (const name of names.filter(isResponse)) await this.#look(name)
    const unread = [...this.#seen]
      .filter(([, { fault }]) => fault === undefined)
      .sort(([, a], [, b]) => a.sinceMs - b.sinceMs)
    for (const [name, sighting] of unread) {
      if (this.#context.clock.elapsed() >= sighting.sinceMs + STILL_MS) await this.#read(name, sighting)
    }
    await this.#explain(names)
    const changing = [...this.#seen.values()].filter(({ fault }) => fault === undefined)
    return {
      stillAtMs: changing.length > 0 ? Math.min(...changing.map(({ sinceMs }) => sinceMs)) + STILL_MS : undefined,
      isAwaiting: this.#seen.size > 0 || names.some((name) => name.startsWith('pending-')),
    }
  }

  /** Whether the file is as it was when it was last looked at. */
  async #look(name: string): Promise<boolean> {
    const version = await this.#folder.version(name)
    if (version === this.#seen.get(name)?.version) return version !== undefined
    if (version === undefined) this.#seen.delete(name)
    else this.#seen.set(name, { version, sinceMs: this.#context.clock.elapsed() })
    return false
  }

  async #read(name: string, sighting: Sighting): Promise<void> {
    let text: string
    try {
      text = await this.#folder.readText(name, MOST_LINES)
    } catch (error) {
      sighting.fault = isRefusal(error) ? error.message : `It cannot be read (${codeOf(error)}). Check its permissions.`
      await this.#look(name)
      return
    }
    if (await this.#look(name)) sighting.fault = await this.#take(name, text)
  }

  async #take(name: string, text: string): Promise<string | null> {
    const id = questionIdOf(text)
    const stamp = findStamp(id ?? name)
    const asked = stamp === undefined ? undefined : await this.#questions.find(stamp)
    const answer = answerOf(text, asked?.text)
    if (answer === '') return null
    if (!asked) {
      const how = id === undefined ? 'It has no Question ID, and its name' : `Its Question ID, "${id.slice(0, 80)}",`
      return `${how} matches no question. Copy the Question ID line from the pending file that it answers.`
    }
    const outcome = await this.#context.press({ value: asked.value, by: OPERATOR, text: answer })
    if (!outcome.taken) return outcome.reason
    await this.#questions.archiveResponse(name, asked.stamp)
    this.#seen.delete(name)
    return null
  }

  /** Makes the error files match the faults. One stays while its response is being corrected. */
  async #explain(names: readonly string[]): Promise<void> {
    const groups = Map.groupBy(this.#seen, ([name]) => errorName(name))
    for (const name of new Set([...groups.keys(), ...names.filter((each) => /^error-.*\.md$/.test(each))])) {
      const group = groups.get(name) ?? []
      const faults = group.flatMap(([file, { fault }]) =>
        fault ? [`**File**: ${asLine(file)}\n\n${asLine(fault)}`] : [],
      )
      if (faults.length === 0 && group.some(([, { fault }]) => fault === undefined)) continue
      const written = names.includes(name) ? await this.#folder.skim(name) : ''
      const text = [
        ERROR_TITLE,
        ...faults,
        'Correct the file and save it again, or delete it. This note then goes away.',
      ].join('\n\n')
      if (faults.length > 0 && written.trim() !== text) await this.#folder.write(name, `${text}\n`)
      else if (faults.length === 0 && written.startsWith(ERROR_TITLE)) await this.#folder.remove(name)
    }
  }
}
