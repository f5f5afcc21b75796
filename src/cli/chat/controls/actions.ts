import type { ActionView, SessionView } from '../../../client/index.ts'
import { causeOf, refuse } from '../../../core/errors.ts'
import type { ApproveInput } from '../../../runtime/inputs.ts'
import { explanationText } from '../../terminal/gate-explanation.ts'
import type { Conversation } from '../conversation.ts'
import { outputOf } from '../display/cards.ts'
import { type Controls, firstWord } from './control.ts'

const codes = (view: SessionView | null): string[] => view?.actions.flatMap(({ code }) => code ?? []) ?? []

/** In its undo window, or held from it. */
const isAnnounced = ({ state, gate, announcedAt }: ActionView): boolean =>
  state === 'undo_window' || (state === 'held' && gate === 'undo' && announcedAt !== undefined)

/** An approval takes the code, so that what was typed before a proposal can never be consent to it. */
function withCode(view: SessionView, code: string): ActionView {
  if (codes(view).length === 0) refuse('wrong_state', 'No action awaits approval.')
  const action = view.actions.find((each) => each.code === code)
  return action ?? refuse('invalid_input', `Nothing was decided. Give the action's code: ${codes(view).join(' or ')}.`)
}

const findByCode = async (conversation: Conversation, code: string): Promise<ActionView> =>
  withCode(await conversation.current(), code)

const whyNoAllowance = ({ mode }: SessionView): string | undefined =>
  mode === 'normal'
    ? undefined
    : `Nothing was approved, since allowing a call has no effect in ${mode} mode. Use /approve.`

/** No pattern for a command has a semicolon outside its quotes. */
const PATTERN = /(?:"[^"]*"|'[^']*'|[^;])+/g

/** Approves this showing of the action, and no later one. */
const approve = ({ client, id }: Conversation, action: ActionView, input?: ApproveInput): Promise<void> =>
  client.approve(id, action.id, { ...input, announcedSeq: action.announcedSeq })

/** A reason may start with a number too, so only the codes of waiting actions count as further codes. */
async function rejectMany(conversation: Conversation, firstCode: string, more: string): Promise<void> {
  const view = await conversation.current()
  const actionIds = [withCode(view, firstCode).id]
  let reason = more
  for (let [code, rest] = firstWord(reason); codes(view).includes(code); [code, rest] = firstWord(reason)) {
    actionIds.push(withCode(view, code).id)
    reason = rest
  }
  return conversation.client.rejectMany(conversation.id, { actionIds, reason })
}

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
    usage: 'CODE… [JSON]',
    summary: 'approve actions, or one with other arguments',
    choices: codes,
    async run(argument, { conversation }) {
      if (/^\d{4}(?:\s+\d{4})+$/.test(argument)) {
        const view = await conversation.current()
        const actions = argument.split(/\s+/).map((code) => withCode(view, code))
        return conversation.client.approveMany(conversation.id, {
          actions: actions.map(({ id, announcedSeq }) => ({ id, announcedSeq })),
        })
      }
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
    whyUseless: whyNoAllowance,
    run: async (code, { conversation }) => approve(conversation, await findByCode(conversation, code), { allow: true }),
  },
  'allow-like': {
    verb: 'edit_action',
    usage: 'CODE [PATTERN; …]',
    summary: 'approve commands or files like this from now on',
    choices: codes,
    whyUseless: whyNoAllowance,
    async run(argument, { conversation, show, offer }) {
      const [code, typed] = firstWord(argument)
      const action = await findByCode(conversation, code)
      const patterns = typed
        ? (typed.match(PATTERN) ?? []).map((each) => each.trim()).filter(Boolean)
        : (action.ruling?.suggestedPatterns ?? [])
      if (patterns.length === 0)
        refuse(
          'invalid_input',
          'Nothing was approved: there is no pattern to suggest for that call. Give one, or use /approve.',
        )
      if (!typed && offer) {
        show('Change the pattern if you like, and press Enter to allow it.')
        return offer(`/allow-like ${code} ${patterns.join('; ')}`)
      }
      await approve(conversation, action, { allow: { patterns } })
      show(`Allowed from now on: ${patterns.join(', ')}. /revoke takes that back.`)
    },
  },
  'allow-sandbox': {
    verb: 'edit_action',
    usage: 'CODE',
    summary: 'approve whatever stays in the sandbox from now on',
    choices: codes,
    whyUseless: whyNoAllowance,
    async run(code, { conversation, show }) {
      await approve(conversation, await findByCode(conversation, code), { allow: 'sandbox' })
      show('Allowed from now on: whatever stays in the sandbox. /revoke takes that back.')
    },
  },
  gate: {
    verb: 'explain_gate',
    usage: 'COMMAND',
    summary: 'show which gate a shell command would get, and why',
    async run(command, { conversation, show }) {
      if (!command) refuse('invalid_input', 'Give a command, as in /gate npm test.')
      const sessionId = conversation.snapshot.view ? conversation.id : undefined
      show(explanationText(await conversation.client.explainGate({ tool: 'shell', args: { command }, sessionId })))
    },
  },
  reject: {
    verb: 'decide_undo',
    usage: '[CODE…] [REASON]',
    summary: 'refuse actions, and tell the agent why',
    choices: codes,
    async run(argument, { conversation }) {
      const [code, reason] = /^\d{4}(\s|$)/.test(argument) ? firstWord(argument) : ['', argument]
      if (code && /^\d{4}(\s|$)/.test(reason)) return rejectMany(conversation, code, reason)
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
    summary: 'list the allowances, or revoke one',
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
