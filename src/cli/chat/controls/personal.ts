import { refuse } from '../../../core/errors.ts'
import { describeWhen } from '../../../view/wording/wakes.ts'
import { table } from '../../terminal/layout.ts'
import { oneLine } from '../../terminal/printable.ts'
import type { Conversation } from '../conversation.ts'
import { type Controls, firstWord, oneOf } from './control.ts'

/** The ids in the list that was shown last. A number means what the person read there, whatever has changed since. */
class Listing {
  readonly #ids = new WeakMap<Conversation, string[]>()
  readonly #control: string

  constructor(control: string) {
    this.#control = control
  }

  rows<Item extends { id: string }>(
    conversation: Conversation,
    items: Item[],
    cells: (item: Item) => string[],
  ): string[] {
    this.#ids.set(
      conversation,
      items.map(({ id }) => id),
    )
    return table(items.map((item, index) => [String(index + 1), ...cells(item).map(oneLine)]))
  }

  idOf(conversation: Conversation, number: string): string {
    const id = this.#ids.get(conversation)?.[Number(number) - 1]
    return id ?? refuse('invalid_input', `Give a number from the list that ${this.#control} shows.`)
  }
}

const reminders = new Listing('/reminders')
const memories = new Listing('/memory')

export const personalControls: Controls = {
  reminders: {
    verb: 'read',
    usage: '[cancel N]',
    summary: 'list what will wake the agent, or cancel one',
    choices: () => ['cancel'],
    async run(argument, { conversation, show }) {
      const { client, id, info } = conversation
      if (argument) {
        const [word, number] = firstWord(argument)
        oneOf(['cancel'], word)
        await client.cancelWake(id, reminders.idOf(conversation, number))
        return show('Cancelled.')
      }
      const wakes = conversation.exists ? (await conversation.current()).wakes : []
      const rows = reminders.rows(conversation, wakes, (wake) => [
        describeWhen(wake, info.person.timeZone),
        wake.reminder ? wake.note : `${wake.note} (set by ${wake.by ?? 'the agent'})`,
      ])
      show(rows.length > 0 ? [...rows, '/reminders cancel N cancels one.'].join('\n') : 'No reminders are set.')
    },
  },
  memory: {
    verb: 'use_memory',
    usage: '[forget N | correct N TEXT]',
    summary: 'show or change what is remembered of you',
    choices: () => ['forget', 'correct'],
    async run(argument, { conversation, show }) {
      const { client } = conversation
      if (argument) {
        const [word, rest] = firstWord(argument)
        const [number, text] = firstWord(rest)
        const isForgetting = oneOf(['forget', 'correct'], word) === 'forget'
        if (isForgetting === (text !== '')) refuse('invalid_input', 'Give /memory forget N, or /memory correct N TEXT.')
        const id = memories.idOf(conversation, number)
        await (isForgetting ? client.eraseMemory(id) : client.correctMemory(id, { text }))
        return show(isForgetting ? 'Forgotten.' : 'Corrected.')
      }
      const rows = memories.rows(conversation, await client.memories(), ({ text }) => [text])
      const help = '/memory forget N erases one, and /memory correct N TEXT changes it.'
      show(rows.length > 0 ? [...rows, help].join('\n') : 'Nothing is remembered of you.')
    },
  },
}
