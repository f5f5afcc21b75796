import { refuse } from '../../../core/errors.ts'
import { may } from '../../../core/people/rights.ts'
import type { PersonRef } from '../../../core/vocabulary.ts'
import { findPerson, ME } from '../../remote/session-filter.ts'
import type { Conversation } from '../conversation.ts'
import type { Controls } from './control.ts'

const FORCE = 'force'
const NOBODY = 'nobody'

async function findAssignee({ client, info, snapshot }: Conversation, given: string): Promise<PersonRef | null> {
  if (given === NOBODY) return null
  // Staff whom an application signs in have no token, and are known only where they have acted.
  const here = snapshot.view?.people.filter((person) => may(person, 'take_over')) ?? []
  const staff = given === ME ? [] : [...(await client.operators()), ...here]
  const names = [ME, NOBODY, ...new Set(staff.map(({ name }) => name))].join(', ')
  const { id, name } =
    (given === ME ? info.person : findPerson(staff, given)) ??
    refuse('not_found', `There is no operator "${given}". Expected one of ${names}.`)
  return { id, name }
}

export const peopleControls: Controls = {
  'take-over': {
    verb: 'take_over',
    usage: '[force]',
    summary: 'silence the agent, and answer in its place',
    choices: (view) => (view?.takenOver ? [FORCE] : []),
    async run(argument, { conversation }) {
      if (argument && argument !== FORCE)
        refuse('invalid_input', `Expected /take-over, or /take-over ${FORCE} to take it from a colleague.`)
      await conversation.client.takeOver((await conversation.current()).id, { force: argument === FORCE })
    },
  },
  'give-back': {
    verb: 'take_over',
    summary: 'let the agent go on, or decline to take over',
    run: async (_, { conversation }) => conversation.client.giveBack((await conversation.current()).id),
  },
  note: {
    verb: 'write_internal',
    usage: 'TEXT',
    summary: 'leave a note that only operators read',
    run: (text, { conversation }) =>
      conversation.send(text || refuse('invalid_input', 'Give its text: /note TEXT.'), { internal: true }),
  },
  assign: {
    verb: 'update',
    usage: `[NAME|${ME}|${NOBODY}]`,
    summary: 'show or set who looks after the session',
    choices: () => [ME, NOBODY],
    async run(given, { conversation, show }) {
      const change = given ? { assignee: await findAssignee(conversation, given) } : undefined
      const { assignee } = change
        ? await conversation.client.update((await conversation.begin()).id, change)
        : await conversation.current()
      show(`Assigned to ${assignee?.name ?? NOBODY}.`)
    },
  },
}
