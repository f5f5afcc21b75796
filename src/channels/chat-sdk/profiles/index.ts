import { getAdapter } from 'chat/adapters'
import { MARKDOWN } from '../text.ts'
import { DISCORD } from './discord.ts'
import type { Profile } from './profile.ts'
import { TELEGRAM } from './telegram.ts'
import { WHATSAPP } from './whatsapp.ts'

const TRIED = new Map([
  ['discord', DISCORD],
  ['telegram', TELEGRAM],
  ['whatsapp', WHATSAPP],
])

/** An adapter can do what Chat SDK's catalog says it can do in full. One that is not listed only posts text. */
export function profileOf(name: string): Profile {
  const features: Record<string, string | { status: string } | undefined> = getAdapter(name)?.features ?? {}
  const has = (feature: string): boolean => {
    const value = features[feature]
    return (typeof value === 'object' ? value.status : value) === 'yes'
  }
  return {
    edit: has('editMessage'),
    remove: has('deleteMessage'),
    react: has('addReactions'),
    typing: has('typingIndicator'),
    sendFile: has('fileUploads'),
    buttons: has('buttons') ? 4 : 0,
    labelChars: 40,
    textBytes: 2000,
    cardBytes: 2000,
    syntax: MARKDOWN,
    limits: (to, write) => [{ scope: write === 'sign' ? `signs ${to}` : to, gapMs: 1000 }],
    read: () => ({}),
    ...TRIED.get(name),
  }
}
