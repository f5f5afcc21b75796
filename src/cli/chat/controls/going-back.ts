import { hasCode } from '../../../client/errors.ts'
import type { MessageView, SessionView } from '../../../client/index.ts'
import { refuse } from '../../../core/errors.ts'
import type { RestorePreview } from '../../../runtime/forks/working-folder.ts'
import type { MessageInput } from '../../../runtime/inputs.ts'
import { withEarlier } from '../../../view/window.ts'
import { plural } from '../../terminal/layout.ts'
import type { Conversation } from '../conversation.ts'
import { diffText, previewLines } from '../files.ts'
import { type Chat, type Controls, firstWord } from './control.ts'

const RESTORE = '--restore'

/** The restore that was shown last. Its token lets the server refuse one that would do anything else. */
const previews = new WeakMap<Conversation, { subject: string; token: string }>()

/** Gives the token of the preview that this person has seen of that restore, once. */
function takePreview(conversation: Conversation, subject: string): string | undefined {
  const seen = previews.get(conversation)
  previews.delete(conversation)
  return seen?.subject === subject ? seen.token : undefined
}

function showPreview({ conversation, show }: Chat, subject: string, preview: RestorePreview, how: string): void {
  previews.set(conversation, { subject, token: preview.token })
  show([`Restoring would change ${plural(preview.total, 'file')}:`, ...previewLines(preview), how].join('\n'))
}

const delivered = (view: SessionView | null): MessageView[] => view?.messages.filter(({ turnId }) => turnId) ?? []

interface TurningPoint {
  message: MessageView
  beforeTurn: number
  /** What its author had said before it in that turn, which a fork leaves behind as well. */
  earlier: MessageView[]
}

async function findTurningPoint(conversation: Conversation, tag: string): Promise<TurningPoint> {
  const { client, id, reader } = conversation
  const isWanted = ({ number, author }: MessageView): boolean => (tag ? tag === `#${number}` : author === reader.name)
  let view = await conversation.current()
  while (!delivered(view).some(isWanted) && view.earlier !== null)
    view = withEarlier(view, await client.view(id, { before: view.earlier }))
  const message = delivered(view).findLast(isWanted)
  const turn = view.turns.find((each) => each.id === message?.turnId)
  if (!message || !turn) refuse('not_found', `The agent has not had ${tag || 'a message of yours'}.`)
  const earlier = delivered(view).filter(
    ({ turnId, author, number }) => turnId === turn.id && author === message.author && number < message.number,
  )
  return { message, beforeTurn: turn.number, earlier }
}

async function sayingAgain({ client, id }: Conversation, message: MessageView): Promise<MessageInput> {
  const attachments = message.attachments.map(async ({ url, mediaType, name, bytes }) => {
    if (bytes === undefined) return { url, mediaType, name }
    const content = Buffer.from(await client.readAttachment(id, message.id, { url }))
    return { url: `data:${mediaType};base64,${content.toString('base64')}`, mediaType, name }
  })
  return { text: message.text, attachments: await Promise.all(attachments) }
}

async function goBack(conversation: Conversation, point: TurningPoint, text: string, token?: string): Promise<void> {
  const { client, id } = conversation
  const said = [...point.earlier, { ...point.message, text }]
  const inputs = await Promise.all(said.map((message) => sayingAgain(conversation, message)))
  const fork = await client.fork(id, { beforeTurn: point.beforeTurn, restoreFiles: token })
  await conversation.open(fork.id)
  for (const input of inputs) await client.send(fork.id, { ...input, now: input === inputs.at(-1) })
}

export const goingBackControls: Controls = {
  back: {
    verb: 'fork',
    leavesSession: true,
    usage: `[#N] [${RESTORE}] [TEXT]`,
    summary: 'edit a message and go on from there, in a new session',
    choices: (view) => delivered(view).map(({ number }) => `#${number}`),
    async run(argument, chat) {
      const { conversation, offer } = chat
      const [tag, rest] = /^#\d+(\s|$)/.test(argument) ? firstWord(argument) : ['', argument]
      const [flag, afterFlag] = firstWord(rest)
      const text = flag === RESTORE ? afterFlag : rest
      const point = await findTurningPoint(conversation, tag)
      const { message, beforeTurn } = point
      if (text && flag !== RESTORE) return goBack(conversation, point, text)
      const token = takePreview(conversation, message.id)
      if (text && token) return goBack(conversation, point, text, token)

      const preview = await conversation.client.previewRestore(conversation.id, { beforeTurn }).catch((error) => {
        // Without checkpoints, the conversation can still go back.
        if (flag === RESTORE || !hasCode(error, 'wrong_state')) throw error
      })
      const restores = preview !== undefined && preview.total > 0
      if (text && !restores) return goBack(conversation, point, text)
      const line = [`/back #${message.number}`, restores && RESTORE, text || message.text].filter(Boolean).join(' ')
      if (restores)
        showPreview(chat, message.id, preview, `Enter it with ${RESTORE} to do that, or without to keep them.`)
      if (offer) offer(line)
      else if (!restores) refuse('invalid_input', 'Give the new text: /back #3 TEXT.')
    },
  },
  'undo-restore': {
    verb: 'fork',
    whyUseless: ({ filesRestore }) => (filesRestore ? undefined : 'This session has restored no files.'),
    summary: 'take back the last restore of the files',
    async run(_, chat) {
      const { conversation, offer } = chat
      const { client, id } = conversation
      const token = takePreview(conversation, id)
      if (token) return client.undoRestore(id, { token })
      showPreview(chat, id, await client.previewRestore(id), 'Enter /undo-restore again to do that.')
      offer?.('/undo-restore')
    },
  },
  changes: {
    verb: 'read_internal',
    usage: '[TURN] [PATH]',
    summary: 'show the diff of the files that a turn changed',
    choices: (view) => view?.turns.filter(({ changed }) => changed).map(({ number }) => String(number)) ?? [],
    async run(argument, { conversation, show }) {
      const [number, path] = /^\d+(\s|$)/.test(argument) ? firstWord(argument) : ['', argument]
      const latest = conversation.snapshot.view?.turns.findLast(({ changed }) => changed)
      const turn = number ? Number(number) : (latest?.number ?? refuse('not_found', 'No recent turn changed a file.'))
      const changes = await conversation.client.changedFiles(conversation.id, { turn, path: path || undefined })
      show(diffText(changes) || `Turn ${turn} did not change ${path || 'any file'}.`)
    },
  },
}
