import { isInTurn, type MessageView, messagesOfTurn, type SessionView } from '../../../client/index.ts'
import { hasCode, refuse } from '../../../core/errors.ts'
import type { RestorePreview } from '../../../runtime/forks/working-folder.ts'
import type { MessageInput } from '../../../runtime/inputs.ts'
import { withEarlier } from '../../../view/window.ts'
import { plural } from '../../terminal/layout.ts'
import { oneLine } from '../../terminal/printable.ts'
import type { Conversation } from '../conversation.ts'
import { diffText, previewLines } from '../display/files.ts'
import { type Controls, firstWord } from './control.ts'

const RESTORE = '--restore'

/** What the person was last asked to confirm. A restore's token lets the server refuse one that would do anything else. */
interface Shown {
  subject: string
  token?: string
}

const shownLast = new WeakMap<Conversation, Shown>()

/** Gives what this person was shown about that subject, once. */
function takeShown(conversation: Conversation, subject: string): Shown | undefined {
  const shown = shownLast.get(conversation)
  shownLast.delete(conversation)
  return shown?.subject === subject ? shown : undefined
}

const previewText = (preview: RestorePreview, how: string): string =>
  [`Restoring would change ${plural(preview.total, 'file')}:`, ...previewLines(preview), how].join('\n')

function othersText(messages: MessageView[]): string {
  const lines = messages.map(({ number, author, text, attachments }) => {
    const files = attachments.length > 0 ? ` (${plural(attachments.length, 'file')})` : ''
    return `#${number} ${oneLine(author)}: ${oneLine(text)}${files}`
  })
  return ['These messages of that turn would be sent again as yours:', ...lines, 'Enter it again to do that.'].join(
    '\n',
  )
}

const delivered = (view: SessionView | null): MessageView[] => view?.messages.filter(isInTurn) ?? []

interface TurningPoint {
  message: MessageView
  beforeTurn: number
  /** All messages of that turn, which a fork leaves behind. */
  messages: MessageView[]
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
  return { message, beforeTurn: turn.number, messages: messagesOfTurn(view, turn.id) }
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
  const said = point.messages.map((each) => (each === point.message ? { ...each, text } : each))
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
    async run(argument, { conversation, offer, show }) {
      const [tag, rest] = /^#\d+(\s|$)/.test(argument) ? firstWord(argument) : ['', argument]
      const [flag, afterFlag] = firstWord(rest)
      const text = flag === RESTORE ? afterFlag : rest
      const point = await findTurningPoint(conversation, tag)
      const { message, beforeTurn } = point
      const shown = takeShown(conversation, message.id)
      // Other people's words gain this person's rights, so they never go along unseen.
      const others = point.messages.filter((each) => each !== message && each.author !== conversation.reader.name)
      const isReady = text !== '' && (shown !== undefined || others.length === 0)
      if (isReady && flag !== RESTORE) return goBack(conversation, point, text)
      if (isReady && shown?.token) return goBack(conversation, point, text, shown.token)

      const preview = await conversation.client.previewRestore(conversation.id, { beforeTurn }).catch((error) => {
        // Without checkpoints, the conversation can still go back.
        if (flag === RESTORE || !hasCode(error, 'wrong_state')) throw error
      })
      const restores = preview !== undefined && preview.total > 0
      if (isReady && !restores) return goBack(conversation, point, text)
      shownLast.set(conversation, { subject: message.id, token: restores ? preview.token : undefined })
      if (others.length > 0) show(othersText(others))
      if (restores) show(previewText(preview, `Enter it with ${RESTORE} to do that, or without to keep them.`))
      const offersRestore = restores && (flag === RESTORE || !text)
      const line = [`/back #${message.number}`, offersRestore && RESTORE, text || message.text]
        .filter(Boolean)
        .join(' ')
      if (offer) offer(line)
      else if (!restores && !text) refuse('invalid_input', 'Give the new text: /back #3 TEXT.')
    },
  },
  'undo-restore': {
    verb: 'fork',
    whyUseless: ({ filesRestore }) => (filesRestore ? undefined : 'This session has restored no files.'),
    summary: 'take back the last restore of the files',
    async run(_, { conversation, offer, show }) {
      const { client, id } = conversation
      const token = takeShown(conversation, id)?.token
      if (token) return client.undoRestore(id, { token })
      const preview = await client.previewRestore(id)
      shownLast.set(conversation, { subject: id, token: preview.token })
      show(previewText(preview, 'Enter /undo-restore again to do that.'))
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
