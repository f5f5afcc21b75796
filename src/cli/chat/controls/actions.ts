import type { ActionView, SessionView } from '../../../client/index.ts'
import { causeOf, refuse } from '../../../core/errors.ts'
import type { ApproveInput } from '../../../runtime/inputs.ts'
import { outputOf } from '../cards.ts'
import type { Conversation } from '../conversation.ts'
import { type Controls, firstWord } from './control.ts'

const codes = (view: SessionView | null): string[] => view?.actions.flatMap(({ code }) => code ?? []) ?? []

/** In its undo window, or held from it. */
const isAnnounced = ({ state, gate, announcedAt }: ActionView): boolean =>
  state === 'undo_window' || (state === 'held' && gate === 'undo' && announcedAt !== undefined)

/** An approval takes the code, so that what was typed before a proposal can never be consent to it. */
async function findByCode(conversation: Conversation, code: string): Promise<ActionView> {
  const view = await conversation.current()
  if (codes(view).length === 0) refuse('wrong_state', 'No action awaits approval.')
  const action = view.actions.find((each) => each.code === code)
  return action ?? refuse('invalid_input', `Nothing was decided. Give the action's code: ${codes(view).join(' or ')}.`)
}

/** Approves this showing of the action, and no later one. */
const approve = ({ client, id }: Conversation, action: ActionView, input?: ApproveInput): Promise<void> =>
  client.approve(id, action.id, { ...input, announcedSeq: action.announcedSeq })

function parseArguments(json: string): unknown {
  try {
    return JSON.parse(json)
  } catch (error) {
    return refuse(
      'invalid_input',
      `Nothing was approved. After the code, expected the arguments as JSON (${causeOf(error)}).`,
    )
  }
}

export const actionControls: Controls = {
  approve: {
    verb: 'approve',
    usage: 'CODE [JSON]',
    summary: 'approve an action, or with other arguments',
    choices: codes,
    async run(argument, { conversation }) {
      const [code, json] = firstWord(argument)
      const action = await findByCode(conversation, code)
      return approve(conversation, action, json ? { args: parseArguments(json) } : {})
    },
  },
  allow: {
    verb: 'edit_action',
    usage: 'CODE',
    summary: 'approve this exact call from now on',
    choices: codes,
    whyUseless: ({ mode }) =>
      mode === 'normal'
        ? undefined
        : `Nothing was approved, since allowing a call has no effect in ${mode} mode. Use /approve.`,
    run: async (code, { conversation }) => approve(conversation, await findByCode(conversation, code), { allow: true }),
  },
  reject: {
    verb: 'decide_undo',
    usage: '[CODE] [REASON]',
    summary: 'refuse an action, and tell the agent why',
    choices: codes,
    async run(argument, { conversation }) {
      const [code, reason] = /^\d{4}(\s|$)/.test(argument) ? firstWord(argument) : ['', argument]
      const mayApprove = conversation.info.verbs.includes('approve')
      const isWaiting = (each: ActionView): boolean =>
        isAnnounced(each) || (mayApprove && each.state === 'awaiting_approval')
      const action = code
        ? await findByCode(conversation, code)
        : (await conversation.current()).actions.find(isWaiting)
      if (!action)
        refuse(
          'wrong_state',
          mayApprove ? 'No action is waiting.' : 'No action is waiting for you. /stop calls off what you asked for.',
        )
      return conversation.client.reject(conversation.id, action.id, { reason })
    },
  },
  go: {
    verb: 'decide_undo',
    summary: 'end the undo window, and run it now',
    async run(_, { conversation, shown = conversation.snapshot.view }) {
      // What was on the screen, and not what may have been proposed since.
      const announced = shown?.actions.filter(isAnnounced) ?? []
      if (announced.length === 0) refuse('wrong_state', 'No action is in an undo window.')
      for (const action of announced) await approve(conversation, action)
    },
  },
  revoke: {
    verb: 'revoke_allowance',
    usage: '[N]',
    summary: 'list the allowed calls, or revoke one',
    async run(number, { conversation, show }) {
      const { allowances } = await conversation.current()
      if (allowances.length === 0) refuse('wrong_state', 'No call is allowed in this session.')
      if (!number)
        return show(allowances.map(({ description }, index) => `/revoke ${index + 1}  ${description}`).join('\n'))
      const allowance = allowances[Number(number) - 1] ?? refuse('invalid_input', `Expected 1 to ${allowances.length}.`)
      await conversation.client.revoke(conversation.id, allowance.id)
      show(`No longer allowed: ${allowance.description}`)
    },
  },
  output: {
    verb: 'read_internal',
    summary: 'show all that the latest action wrote',
    run(_, { conversation, show }) {
      const action = conversation.snapshot.view?.actions.findLast(({ startedAt }) => startedAt)
      show(outputOf(action ?? refuse('wrong_state', 'No action has run yet.')) || 'It wrote nothing.')
      return undefined
    },
  },
}
