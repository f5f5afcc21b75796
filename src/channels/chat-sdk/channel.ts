import type { Channel } from '../channel.ts'
import { unlessPermanent } from '../channel-error.ts'
import { adapterId, type Bridge, isDirect } from './bridge.ts'
import { drawCard } from './card.ts'
import { AdapterConnection, listens } from './connection.ts'
import { called } from './errors.ts'
import { Posting } from './posting.ts'
import { partsOf } from './text.ts'

const RECEIPT = 'eyes'

/** A channel with the members for what its adapter can do. */
export function channelOn(setup: Omit<Bridge, 'context'>): Channel {
  const { adapter, profile, name, home } = setup
  const { syntax } = profile
  let bridge: Bridge
  let connection: AdapterConnection
  let posting: Posting

  const edits: Partial<Channel> = {
    edit: ({ to, posted, text }, signal) => posting.edit(to, posted, syntax.postable(text), signal),
    async update({ to, posted, card }, signal) {
      if (posted) await posting.edit(to, posted, drawCard(card, profile, true).postable, signal).catch(unlessPermanent)
    },
  }
  const history: Partial<Channel> = {
    find: (post, signal) => posting.find(post, signal),
    poll: async (signal, thread) => connection.history?.poll(signal, thread),
  }
  const remove: Channel['remove'] = async ({ to, posted }, signal) => {
    if (posted)
      await called(bridge, () => adapter.deleteMessage(to, adapterId(posted.id)), signal).catch(unlessPermanent)
  }

  return {
    name,
    idPrefix: `${name}:`,
    home,
    buttons: profile.buttons > 0,
    inputs: false,
    threads: false,
    idempotent: false,
    fileBytes: profile.fileBytes,
    start(context) {
      bridge = { ...setup, context }
      connection = new AdapterConnection(bridge)
      posting = new Posting(bridge)
      return connection.start()
    },
    webhook: (request) => connection.webhook(request),
    handshake: (request) => connection.webhook(request),
    send: (post, signal) => posting.send(post, signal),
    format: (text, kind) =>
      partsOf(kind === 'plain' ? [{ text: syntax.escape(text) }] : syntax.blocksOf(text), profile.textBytes),
    limits: (to, write) => profile.limits(to, write, isDirect(adapter, to)),
    ...(profile.edit && edits),
    ...(profile.textInHistory && history),
    ...(profile.remove && { remove }),
    ...(profile.sendFile && { sendFile: (post, signal) => posting.sendFile(post, signal) }),
    ...(profile.react && {
      react: ({ to, id }, signal) => called(bridge, () => adapter.addReaction(to, adapterId(id), RECEIPT), signal),
    }),
    ...(profile.typing && { typing: (to, signal) => called(bridge, () => adapter.startTyping(to), signal) }),
    ...(listens(adapter) && { listen: (signal) => connection.listen(signal) }),
  }
}
