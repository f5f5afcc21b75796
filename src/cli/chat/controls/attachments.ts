import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { MessageView, SessionView } from '../../../client/index.ts'
import { causeOf, refuse } from '../../../core/errors.ts'
import { type Controls, firstWord } from './control.ts'

const DEFAULT_FOLDER = 'attachments'
/** In characters, which keeps a name within the 255 bytes that file systems allow. */
const LONGEST_NAME = 60

const isHeld = ({ bytes }: MessageView['attachments'][number]): boolean => bytes !== undefined

const withFiles = (view: SessionView | null): MessageView[] =>
  view?.messages.filter(({ attachments }) => attachments.some(isHeld)) ?? []

/** The sender chose the name, so it gets no say in where the file goes. Its end is kept, for the extension. */
const plainName = (name = 'file'): string => [...name.replace(/[^\p{L}\p{N}._-]+/gu, '_')].slice(-LONGEST_NAME).join('')

export const attachmentControls: Controls = {
  save: {
    verb: 'read',
    usage: '[#N] [FOLDER]',
    summary: "save a message's attachments",
    choices: (view) => withFiles(view).map(({ number }) => `#${number}`),
    async run(argument, { conversation, show }) {
      const [tag, named] = /^#\d+(\s|$)/.test(argument) ? firstWord(argument) : ['', argument]
      const message =
        withFiles(await conversation.current()).findLast(({ number }) => tag === '' || tag === `#${number}`) ??
        refuse('not_found', tag ? `${tag} has no attachment to save.` : 'No message has an attachment to save.')
      const folder = named || DEFAULT_FOLDER
      for (const [index, attachment] of message.attachments.entries()) {
        if (!isHeld(attachment)) continue
        const content = await conversation.client.readAttachment(conversation.id, message.id, attachment)
        const path = join(folder, `${message.number}-${index + 1}-${plainName(attachment.name)}`)
        try {
          await mkdir(folder, { recursive: true })
          await writeFile(path, content, { flag: 'wx', mode: 0o600 })
        } catch (error) {
          refuse('invalid_input', `Cannot write ${path} (${causeOf(error)}). Name another folder.`)
        }
        show(`Saved ${path}`)
      }
    },
  },
}
