import { findStep } from '../../core/events/turns.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { Sentences, SessionEvent } from '../../extended-core.ts'
import { mayPostTwice } from '../capabilities.ts'
import type { Channel } from '../channel.ts'
import { isPermanent, unlessPermanent } from '../channel-error.ts'
import { eventsAfter, stateOf, textOfStep } from '../lookup.ts'
import { readerOfThread } from '../readers.ts'
import { asJson, keyOf, recordsIn } from '../records.ts'
import type { Courier, IsWanted } from './courier.ts'
import { draftKey, type Entry, OUTBOX, partKey, type Task, type ThreadTask } from './entries.ts'
import type { Sends } from './sends.ts'

// Replies on a channel that can edit. A draft, the finished text, a mark and the addenda are all one thing: a text that
// the same posts are to show.

const DRAFT_GAP_MS = 1500
const LATEST_REPLIES = 'latest-replies'

/** A session's latest reply, to which addenda may yet be added. */
interface LatestReply {
  key: string
  seq: number
  stepId: string
  turnId?: string
  posts: Sends['posts']
}

interface Posts {
  channel: Channel
  to: string
  /** The key of the reply's entry, from which those of its posts follow. */
  key: string
  sessionId?: string
  /** Whether the text must arrive even if one of its posts can no longer be edited. */
  isFinal?: boolean
  isDraft?: boolean
  isWanted?: IsWanted
}

export interface Reading<Event = SessionEvent> {
  state: SessionState
  reader: Person
  /** The entry's own event, as the reader gets it. */
  event: Event
  isWanted: IsWanted
}

const postsOf = ({ hub }: Courier, { key, sessionId }: Entry, { channel, to }: ThreadTask): Posts => ({
  channel: hub.channel(channel),
  to,
  key,
  sessionId,
})

/** Shows a live step's text so far. It gives the time until it should again, or nothing once the step is over. */
export async function showDraft(
  courier: Courier,
  entry: Entry,
  task: Extract<Task, { kind: 'draft' }>,
): Promise<number | undefined> {
  const { hub, memory } = courier
  const state = await stateOf(hub.host, entry.sessionId ?? '')
  const posts = { ...postsOf(courier, entry, task), key: task.replyKey }
  if (!findStep(state, task.stepId) || !posts.channel.edit) return undefined
  const reader = await readerOfThread(hub, posts.channel, task.to)
  let { seq, text } = memory.draft ?? { seq: entry.seq, text: '' }
  for await (const event of eventsAfter(hub.host, state, seq, reader)) {
    seq = event.seq
    if (event.type === 'text_written' && event.stepId === task.stepId && !event.thought)
      text = text.slice(0, event.offset) + event.text
  }
  memory.draft = { seq, text }
  if (text.trim() !== '') {
    const sends = await courier.sends()
    const { draftChars } = sends
    sends.draftChars = text.length
    const isWanted = async (): Promise<boolean> =>
      findStep(await stateOf(hub.host, state.id), task.stepId) !== undefined
    const draft = withEnding(text, hub.sentences.draftPlaceholder, ' ')
    if (!(await showText(courier, { ...posts, isDraft: true, isWanted }, draft))) sends.draftChars = draftChars ?? 0
  }
  return posts.channel.draftGapMs ?? DRAFT_GAP_MS
}

/** Shows a step's finished text, in the posts of its draft if it has one. If it was not finished, the draft is marked. */
export async function endReply(
  courier: Courier,
  entry: Entry,
  task: ThreadTask,
  { state, reader, event, isWanted }: Reading<SessionEvent<'step_ended'>>,
): Promise<void> {
  const { hub, lastChanges } = courier
  const { key, sessionId, seq } = entry
  const posts = postsOf(courier, entry, task)
  const sends = await courier.sends()
  lastChanges.push({ space: OUTBOX, key: draftKey(key), value: null })
  const { text, turnId } = await textOfStep(hub.host, state, event, reader)
  const isDone = event.state === 'done'
  if (isDone && (await isWanted()) && (await showText(courier, { ...posts, isFinal: true, isWanted }, text))) {
    const latest: LatestReply = { key, seq, stepId: event.stepId, turnId, posts: sends.posts }
    if (text.trim() !== '') lastChanges.push({ space: LATEST_REPLIES, key: state.id, sessionId, value: asJson(latest) })
  } else if (sends.draftChars !== undefined && Object.keys(sends.posts).length > 0)
    await showText(courier, posts, marked(hub.sentences, text.slice(0, sends.draftChars), event)).catch(unlessPermanent)
}

/** Text that is written again goes, so that nothing is answered twice. Any other stays as far as it was shown. */
function marked(words: Sentences, shown: string, { state, reason }: SessionEvent<'step_ended'>): string {
  if (state === 'done' || reason === 'take_over') return withEnding(shown, words.draftTakenOver)
  if (state !== 'discarded') return withEnding(shown, state === 'stopped' ? words.draftStopped : words.draftFailed)
  return reason === 'restart' || reason === 'retry' ? words.draftRestarted : words.draftCutOff
}

/** A text that breaks off inside a block of code has that closed first. */
function withEnding(text: string, ending: string, gap = '\n\n'): string {
  let open: string | undefined
  for (const [, fence = '', rest = ''] of text.matchAll(/^ {0,3}(`{3,}|~{3,})(.*)$/gm)) {
    if (open === undefined) open = rest.includes('`') ? undefined : fence
    else if (fence.startsWith(open) && rest.trim() === '') open = undefined
  }
  const body = open ? `${text.trimEnd()}\n${open}` : text.trimEnd()
  return body + (/(?:```|~~~)$/.test(body) ? '\n\n' : gap) + ending
}

/** Adds addenda to the end of their reply. False if that is not the latest, so that they need a post of their own. */
export async function appendAddenda(
  courier: Courier,
  entry: Entry,
  task: ThreadTask,
  { state, reader, event, isWanted }: Reading<SessionEvent<'addenda_added'>>,
): Promise<boolean> {
  const { host } = courier.hub
  const latest = await recordsIn<LatestReply>(host.store, LATEST_REPLIES).get(state.id)
  if (latest?.turnId !== event.turnId || event.suffix.trim() === '') return false
  const sends = await courier.sends()
  sends.posts = { ...latest.posts, ...sends.posts }
  const { text } = await textOfStep(host, state, latest, reader)
  const posts = { ...postsOf(courier, entry, task), key: latest.key, isWanted }
  return showText(courier, posts, text + event.suffix)
    .then(() => true, unlessPermanent)
    .then(Boolean)
}

/** Makes a reply's posts show this text, and no more. False if it stopped being wanted on the way. */
async function showText(courier: Courier, posts: Posts, text: string): Promise<boolean> {
  const { channel, to, isFinal } = posts
  const parts = text.trim() === '' ? [] : (channel.format?.(text, 'markdown') ?? [text])
  for (const [index, part] of parts.entries()) {
    const key = partKey(posts.key, channel.name, index)
    const isShown = await showPart(courier, posts, key, part).catch(async (error: unknown) => {
      // Somebody may have deleted the draft.
      if (!isFinal || !isPermanent(error) || !(await courier.sends()).posts[key]?.posted) throw error
      const { sessionId, isWanted } = posts
      return (
        (await courier.send(channel, { key: keyOf(key, 'anew'), to, sessionId, text: part }, isWanted)) !== undefined
      )
    })
    if (!isShown) return false
  }
  // A draft's last part may come and go as its text is cut anew, and a key that has been used cannot make a second post.
  if (!posts.isDraft) await dropParts(courier, posts, parts.length)
  return true
}

async function showPart(courier: Courier, posts: Posts, key: string, text: string): Promise<boolean> {
  const { channel, to, sessionId, isWanted } = posts
  // An edit can be repeated safely. So where a post cannot, only a placeholder is posted, and the words go in by an edit.
  const first = mayPostTwice(channel) ? placeholderOf(courier, channel) : text
  const isNew = !(await courier.sends()).posts[key]?.posted
  const posted = await courier.sendNoted(channel, { key, to, sessionId, text: first }, isWanted)
  const send = (await courier.sends()).posts[key]
  if (!posted || !send) return false
  if (send.shows === keyOf(text)) return true
  const edit = async (): Promise<true> => {
    send.shows = undefined
    await courier.saveSends()
    await channel.edit?.({ key, to, posted, text }, courier.signal)
    send.shows = keyOf(text)
    return true
  }
  // A placeholder that has just gone out is not left empty.
  return (await courier.write(channel, to, 'edit', edit, isNew ? undefined : isWanted)) ?? false
}

function placeholderOf({ hub }: Courier, channel: Channel): string {
  const text = hub.sentences.draftPlaceholder
  return channel.format?.(text, 'plain')[0] ?? text
}

/** Takes down the posts that a longer text had. */
async function dropParts(courier: Courier, posts: Posts, kept: number): Promise<void> {
  const { channel, to } = posts
  const known = (await courier.sends()).posts
  for (let index = kept; ; index++) {
    const key = partKey(posts.key, channel.name, index)
    const send = known[key]
    if (!send) return
    const posted = send.posted ?? (await courier.find(channel, { key, to, ...send }))
    const drop = async (): Promise<void> => {
      if (channel.remove) await channel.remove({ key, to, atMs: send.sinceMs, posted }, courier.signal)
      else if (posted) await channel.edit?.({ key, to, posted, text: placeholderOf(courier, channel) }, courier.signal)
    }
    if (posted || channel.idempotent !== false) await courier.write(channel, to, 'edit', drop).catch(unlessPermanent)
  }
}
