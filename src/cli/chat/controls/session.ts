import { refuse } from '../../../core/errors.ts'
import { MODES } from '../../../core/vocabulary.ts'
import type { UpdateInput } from '../../../runtime/inputs.ts'
import { summaryMarkdown } from '../../../view/markdown/transcript.ts'
import { sessionTable } from '../../remote/sessions.ts'
import { createStyle } from '../../terminal/style.ts'
import type { Conversation } from '../conversation.ts'
import { conclude } from './conclude.ts'
import { type Control, type Controls, oneOf } from './control.ts'

const SESSIONS_LISTED = 15

/** A control that is one of the client's commands, and takes no argument. */
const plain = (command: 'stop' | 'pause' | 'resume' | 'retry' | 'reopen' | 'end', summary: string): Control => ({
  verb: command,
  summary,
  run: async (_, { conversation }) => conversation.client[command]((await conversation.current()).id),
})

async function update(conversation: Conversation, changes: UpdateInput): Promise<void> {
  await conversation.client.update((await conversation.begin()).id, changes)
}

export const sessionControls: Controls = {
  stop: plain('stop', 'stop the agent and its actions, as Esc does'),
  pause: plain('pause', 'let what runs finish, and start nothing more'),
  resume: plain('resume', 'end a pause, and grant anew what ran out'),
  retry: plain('retry', 'run the failed or stopped step again'),
  conclude,
  reopen: plain('reopen', 'withdraw the verdict'),
  end: plain('end', 'end the session for good'),
  restart: {
    verb: 'restart',
    summary: 'end the session, and open a fresh one like it',
    async run(_, { conversation }) {
      const successor = await conversation.client.restart((await conversation.current()).id)
      await conversation.open(successor.id)
    },
  },
  mode: {
    verb: 'update',
    usage: 'MODE',
    summary: 'normal, auto or guided',
    choices: () => MODES,
    run: (mode, { conversation }) => update(conversation, { mode: oneOf(MODES, mode) }),
  },
  title: {
    verb: 'update',
    usage: 'TEXT',
    summary: 'name the session',
    run: (title, { conversation }) => update(conversation, { title: title || null }),
  },
  goal: {
    verb: 'update',
    usage: '[TEXT]',
    summary: 'show or set what the session is for',
    async run(goal, { conversation, show }) {
      if (goal) await update(conversation, { goal })
      show(`Goal: ${goal || (conversation.snapshot.view?.goal ?? 'none')}`)
    },
  },
  addenda: {
    verb: 'update',
    usage: 'on|off',
    summary: 'switch addenda for this session',
    choices: () => ['on', 'off'],
    async run(argument, { conversation, show }) {
      await update(conversation, { addenda: oneOf(['on', 'off'], argument) === 'on' })
      show(`Addenda are ${argument}.`)
    },
  },
  handoff: {
    verb: 'handoff',
    summary: 'show what is open',
    run: async (_, { conversation, show }) =>
      show(await conversation.client.handoff((await conversation.current()).id, 'markdown')),
  },
  summary: {
    verb: 'read_internal',
    summary: 'show what the agent reads in place of the old turns',
    async run(_, { conversation, show }) {
      const { summary } = await conversation.current()
      show(summary ? summaryMarkdown(summary) : 'There is no summary yet.')
    },
  },
  sessions: {
    verb: 'list',
    summary: 'list the latest sessions',
    async run(_, { conversation: { client, info }, show }) {
      const { sessions } = await client.list({ limit: SESSIONS_LISTED })
      show(sessionTable(sessions, info.person, client.now(), createStyle(false)).join('\n'))
    },
  },
  open: {
    verb: 'list',
    leavesSession: true,
    usage: 'ID',
    summary: 'move to another session',
    async run(id, { conversation }) {
      if (!id) refuse('invalid_input', 'Give the id of a session; /sessions lists them.')
      await conversation.open((await conversation.client.view(id, { turns: 1 })).id)
    },
  },
  console: {
    verb: 'read',
    summary: 'show a link that signs in to the console',
    run: async (_, { conversation, show }) => show(conversation.server.consoleLink()),
  },
  new: {
    verb: 'create',
    leavesSession: true,
    summary: 'move to a new session',
    run: (_, { conversation }) => conversation.open(),
  },
}
