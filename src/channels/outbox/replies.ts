import { findStep } from '../../core/events/turns.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { Sentences, SessionEvent } from '../../extended-core.ts'
import { asJson } from '../../stores/store.ts'
import { mayPostTwice } from '../capabilities.ts'
import type { Channel } from '../channel.ts'
import { isPermanent, unlessPermanent } from '../channel-error.ts'
import { keyOf, recordsIn } from '../records.ts'
import { eventsAfter, stateOf, textOfStep } from '../sessions/log-reading.ts'
import { readerOfThread } from '../sessions/readers.ts'
import type { IsWanted, OutboxAttempt } from './attempt.ts'
import {
  draftKey,
  OUTBOX,
  type OutboxEntry,
  type OutboxTask,
  partKey,
  sessionIdOf,
  type ThreadTask,
} from './entries.ts'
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

export interface ThreadReading<Event = SessionEvent> {
  state: SessionState
  reader: Person
  /** The entry's own event, as the reader gets it. */
  event: Event
  isWanted: IsWanted
}

const postsOf = ({ env }: OutboxAttempt, { key, sessionId }: OutboxEntry, { channel, to }: ThreadTask): Posts => ({
  channel: env.channel(channel),
  to,
  key,
  sessionId,
})

/** Shows a live step's text so far. It gives the time until it should again, or nothing once the step is over. */
export async function showDraft(
  attempt: OutboxAttempt,
  entry: OutboxEntry,
  task: Extract<OutboxTask, { kind: 'draft' }>,
): Promise<number | undefined> {
  const { env, cache } = attempt
  const state = await stateOf(env.host, sessionIdOf(entry))
  const posts = { ...postsOf(attempt, entry, task), key: task.replyKey }
  if (!findStep(state, task.stepId) || !posts.channel.edit) return undefined
  const reader = await readerOfThread(env, posts.channel, task.to)
  let { seq, text } = cache.draft ?? { seq: entry.seq, text: '' }
  for await (const event of eventsAfter(env.host, state, seq, reader)) {
    seq = event.seq
    if (event.type === 'text_written' && event.stepId === task.stepId && !event.thought)
      text = text.slice(0, event.offset) + event.text
  }
  cache.draft = { seq, text }
  if (text.trim() !== '') {
    const sends = await attempt.sends()
    const { draftChars } = sends
    sends.draftChars = text.length
    const isWanted = async (): Promise<boolean> =>
      findStep(await stateOf(env.host, state.id), task.stepId) !== undefined
    const draft = withEnding(text, env.sentences.draftPlaceholder, ' ')
    if (!(await showText(attempt, { ...posts, isDraft: true, isWanted }, draft))) sends.draftChars = draftChars ?? 0
  }
  return posts.channel.draftGapMs ?? DRAFT_GAP_MS
}

/** Shows a step's finished text, in the posts of its draft if it has one. If it was not finished, the draft is marked. */
export async function endReply(
  attempt: OutboxAttempt,
  entry: OutboxEntry,
  task: ThreadTask,
  { state, reader, event, isWanted }: ThreadReading<SessionEvent<'step_ended'>>,
): Promise<void> {
  const { env, lastChanges } = attempt
  const { key, sessionId, seq } = entry
  const posts = postsOf(attempt, entry, task)
  const sends = await attempt.sends()
  lastChanges.push({ space: OUTBOX, key: draftKey(key), value: null })
  const { text, turnId } = await textOfStep(env.host, state, event, reader)
  const isDone = event.state === 'done'
  if (isDone && (await isWanted()) && (await showText(attempt, { ...posts, isFinal: true, isWanted }, text))) {
    const latest: LatestReply = { key, seq, stepId: event.stepId, turnId, posts: sends.posts }
    if (text.trim() !== '') lastChanges.push({ space: LATEST_REPLIES, key: state.id, sessionId, value: asJson(latest) })
  } else if (sends.draftChars !== undefined && Object.keys(sends.posts).length > 0)
    await showText(attempt, posts, marked(env.sentences, text.slice(0, sends.draftChars), event)).catch(unlessPermanent)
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
  attempt: OutboxAttempt,
  entry: OutboxEntry,
  task: ThreadTask,
  { state, reader, event, isWanted }: ThreadReading<SessionEvent<'addenda_added'>>,
): Promise<boolean> {
  const { host } = attempt.env
  const latest = await recordsIn<LatestReply>(host.store, LATEST_REPLIES).get(state.id)
  if (latest?.turnId !== event.turnId || event.suffix.trim() === '') return false
  const sends = await attempt.sends()
  sends.posts = { ...latest.posts, ...sends.posts }
  const { text } = await textOfStep(host, state, latest, reader)
  const posts = { ...postsOf(attempt, entry, task), key: latest.key, isWanted }
  return showText(attempt, posts, text + event.suffix)
    .then(() => true, unlessPermanent)
    .then(Boolean)
}

/** Makes a reply's posts show this text, and no more. False if it stopped being wanted on the way. */
async function showText(attempt: OutboxAttempt, posts: Posts, text: string): Promise<boolean> {
  const { channel, to, isFinal } = posts
  const parts = attempt.partsOf(channel, text, 'markdown')
  for (const [index, part] of parts.entries()) {
    const key = partKey(posts.key, channel.name, index)
    const isShown = await showPart(attempt, posts, key, part).catch(async (error: unknown) => {
      // Somebody may have deleted the draft.
      if (!isFinal || !isPermanent(error) || !(await attempt.sends()).posts[key]?.posted) throw error
      const { sessionId, isWanted } = posts
      return (
        (await attempt.send(channel, { key: keyOf(key, 'anew'), to, sessionId, text: part }, isWanted)) !== undefined
      )
    })
    if (!isShown) return false
  }
  // A draft's last part may come and go as its text is cut anew, and a key that has been used cannot make a second post.
  if (!posts.isDraft) await dropParts(attempt, posts, parts.length)
  return true
}

async function showPart(attempt: OutboxAttempt, posts: Posts, key: string, text: string): Promise<boolean> {
  const { channel, to, sessionId, isWanted } = posts
  // An edit can be repeated safely. So where a post cannot, only a placeholder is posted, and the words go in by an edit.
  const first = mayPostTwice(channel) ? placeholderOf(attempt, channel) : text
  const isNew = !(await attempt.sends()).posts[key]?.posted
  const posted = await attempt.sendNoted(channel, { key, to, sessionId, text: first }, isWanted)
  const send = (await attempt.sends()).posts[key]
  if (!posted || !send) return false
  if (send.shows === keyOf(text)) return true
  const edit = async (): Promise<true> => {
    send.shows = undefined
    await attempt.saveSends()
    await channel.edit?.({ key, to, posted, text }, attempt.signal)
    send.shows = keyOf(text)
    return true
  }
  // A placeholder that has just gone out is not left empty.
  return (await attempt.write(channel, to, 'edit', edit, isNew ? undefined : isWanted)) ?? false
}

function placeholderOf({ env }: OutboxAttempt, channel: Channel): string {
  const text = env.sentences.draftPlaceholder
  return channel.format?.(text, 'plain')[0] ?? text
}

/** Takes down the posts that a longer text had. */
async function dropParts(attempt: OutboxAttempt, posts: Posts, kept: number): Promise<void> {
  const { channel, to } = posts
  const known = (await attempt.sends()).posts
  for (let index = kept; ; index++) {
    const key = partKey(posts.key, channel.name, index)
    const send = known[key]
    if (!send) return
    const posted = send.posted ?? (await attempt.find(channel, { key, to, ...send }))
    const drop = async (): Promise<void> => {
      if (channel.remove) await channel.remove({ key, to, atMs: send.sinceMs, posted }, attempt.signal)
      else if (posted) await channel.edit?.({ key, to, posted, text: placeholderOf(attempt, channel) }, attempt.signal)
    }
    if (posted || channel.idempotent !== false) await attempt.write(channel, to, 'edit', drop).catch(unlessPermanent)
  }
}
