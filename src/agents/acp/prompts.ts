import { isUtf8 } from 'node:buffer'
import { unescape as decodePercents } from 'node:querystring'
import type { ContentBlock, PromptCapabilities } from '@agentclientprotocol/sdk'
import type { ActionResult, Attachment, Message } from '../../core/vocabulary.ts'
import type { Step } from '../../runtime/agent.ts'
import type { HistoryEntry } from '../../view/history.ts'

const RECAP_CHARS = 40_000

const textBlock = (text: string): ContentBlock => ({ type: 'text', text })

/**
 * The step's input, after whatever the agent has missed: the whole conversation if its session is new (`heard` is
 * undefined), and else the messages that never reached it, such as those that a stop held.
 */
export function openingPrompt(
  step: Step,
  history: readonly HistoryEntry[],
  heard: number | undefined,
  accepts: PromptCapabilities,
): ContentBlock[] {
  const isInput = (entry: HistoryEntry): boolean =>
    entry.type === 'message' && step.input.some(({ id }) => id === entry.id)
  const isMissed = (entry: HistoryEntry): boolean =>
    heard === undefined || (entry.type === 'message' && entry.number > heard)
  const recap = history.filter((entry) => isMissed(entry) && !isInput(entry)).map(recount)
  const authors = new Set(history.flatMap((entry) => (entry.type === 'message' ? [entry.author] : [])))
  const news = [...step.results.flatMap(explainRefusal), ...messageBlocks(step.input, accepts, authors.size > 1)]
  if (news.length === 0) return []
  const context = [
    heard === undefined && step.goal ? `The goal of this session: ${step.goal}` : '',
    recap.length > 0 ? `Earlier in this conversation, for context only:\n${recap.join('\n').slice(-RECAP_CHARS)}` : '',
  ]
  return [...context.filter(Boolean).map((text) => textBlock(`${text}\n\n`)), ...news]
}

export function messageBlocks(
  messages: readonly Message[],
  accepts: PromptCapabilities,
  withAuthors = false,
): ContentBlock[] {
  const text = messages.map(({ author, text }) => (withAuthors ? `${author}: ${text}` : text)).join('\n')
  const attached = messages.flatMap(({ attachments }) => attachments.map((item) => attachmentBlock(item, accepts)))
  return text.trim() === '' ? attached : [textBlock(text), ...attached]
}

/** The protocol's refusal carries no reason, so the reason follows as a prompt. */
function explainRefusal({ state, args, reason }: ActionResult): ContentBlock[] {
  if (state !== 'rejected' || !reason) return []
  return [textBlock(`Your request ${JSON.stringify(args)} was rejected, for this reason: ${reason}\n\n`)]
}

/** Texts are quoted, so that none can pass for another person's line. */
function recount(entry: HistoryEntry): string {
  if (entry.type === 'answer')
    return `${entry.by} answered ${JSON.stringify(entry.question)}: ${JSON.stringify(entry.label ?? entry.text)}`
  if (entry.type === 'message') {
    return `${entry.author}${entry.state === 'held' ? ' (on hold after a stop)' : ''}: ${JSON.stringify(entry.text)}`
  }
  const actions = entry.actions.map(({ description, state }) => `\n  ${state}: ${JSON.stringify(description)}`)
  return `you${entry.state === 'done' ? '' : ` (${entry.state})`}: ${JSON.stringify(entry.text)}${actions.join('')}`
}

function attachmentBlock(
  { url, mediaType: mimeType, name = 'attachment' }: Attachment,
  accepts: PromptCapabilities,
): ContentBlock {
  if (!url.startsWith('data:')) return { type: 'resource_link', uri: url, name, mimeType }
  const comma = url.indexOf(',')
  const payload = url.slice(comma + 1)
  const bytes = url.slice(0, comma).endsWith(';base64')
    ? Buffer.from(payload, 'base64')
    : Buffer.from(decodePercents(payload))
  const data = bytes.toString('base64')
  if (mimeType.startsWith('image/') && accepts.image) return { type: 'image', data, mimeType }
  if (mimeType.startsWith('audio/') && accepts.audio) return { type: 'audio', data, mimeType }
  if (isUtf8(bytes) && !bytes.includes(0)) return textBlock(`\n\nAttached as ${name}:\n${bytes}`)
  if (!accepts.embeddedContext)
    return textBlock(`\n\n${name} (${mimeType}) was attached, but you cannot take that type.`)
  return { type: 'resource', resource: { uri: `attachment:${encodeURIComponent(name)}`, blob: data, mimeType } }
}
