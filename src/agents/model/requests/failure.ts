import { APICallError, UnsupportedFunctionalityError } from 'ai'
import { causeOf } from '../../../core/errors.ts'
import { BrokenReply, EndedEarly, Silence } from './request.ts'

const LONGEST_CAUSE = 500
const LONGEST_PAUSE_MS = 60_000
/** With the default patience the three waits add up to nine minutes, which is within a step's time limit. */
const MOST_RETRIES_AFTER_SILENCE = 2

// Providers agree on no code for these refusals, so they are known by their words.
const TOO_LONG =
  /context.{0,20}(?:length|window|size|limit)|(?:prompt|input|request|message)s? (?:is |are )?too (?:long|large)|too many (?:input )?tokens|maximum (?:prompt length|number of tokens|model length)|reduce the length|token limit|request_too_large/i
const STATED_LIMIT =
  /(?:maximum (?:context|prompt|model) length (?:is|of)|context (?:size|length|window)(?: of| is)?(?: only)?|tokens allowed|token limit|n_ctx"?|TPM\): Limit)[\s:(]*(\d[\d,]{2,})|> (\d{3,})|(\d{3,}) maximum context/i
const NO_TOOLS =
  /(?:not support|n't support|that support)s? (?:tools?|function)|(?:tools?|tool[ _](?:use|calling|choice)|function calling|tools param)\W{0,3}(?:is |are )?(?:not (?:supported|enabled|allowed)|unsupported|requires)|(?:unsupported|unknown|unrecognized|unexpected)[\w ]{0,30}\W{1,3}(?:tools|tool_choice)(?![\w.[])/i

/** A fault that did not pass. */
export class TriedAgain extends Error {
  constructor(last: unknown, tries: number) {
    super(`It was tried ${tries} times.`, { cause: last })
  }
}

/** The provider's own error, without what we have wrapped it in. */
function rootOf(error: unknown): unknown {
  if (error instanceof TriedAgain) return rootOf(error.cause)
  return error instanceof BrokenReply ? (error.cause ?? error) : error
}

const statusOf = (error: unknown): number | undefined => (APICallError.isInstance(error) ? error.statusCode : undefined)

function wordsOf(error: unknown): string {
  const { message, code, responseBody } = Object(error)
  return `${message ?? error} ${code} ${responseBody}`.slice(0, 8 * LONGEST_CAUSE)
}

/** Whether the provider found the prompt too long, and its limit in tokens if it named one. */
export function overflowIn(error: unknown): { contextTokens?: number } | undefined {
  if (error instanceof EndedEarly) return undefined
  const root = rootOf(error)
  const words = wordsOf(root)
  const status = statusOf(root)
  // "Too many tokens" is also how a rate limit reads, and that passes by waiting.
  const isRateLimit = status === 429 && !/request too large/i.test(words)
  if (isRateLimit || (status !== 413 && !TOO_LONG.test(words))) return undefined
  const stated = STATED_LIMIT.exec(words)?.slice(1).find(Boolean)
  return { contextTokens: stated === undefined ? undefined : Number(stated.replaceAll(',', '')) }
}

export const refusesTools = (error: unknown): boolean => NO_TOOLS.test(wordsOf(rootOf(error)))

/** Whether the provider may have refused something in the prompt, so that a leaner one could pass. */
export function isAboutContent(error: unknown): boolean {
  const root = rootOf(error)
  const status = statusOf(root) ?? 0
  // llama.cpp and Ollama answer 500 to an image that their model cannot see. Any other 500 is an outage.
  if (status === 500) return /image|multimodal|\bvision|pdf/i.test(wordsOf(root))
  return UnsupportedFunctionalityError.isInstance(root) || [400, 404, 413, 415, 422].includes(status)
}

export function isFiltered(error: unknown): boolean {
  if (error instanceof EndedEarly) return error.usage === undefined
  return /content[ _](?:filter|policy|management)|usage polic|moderation/i.test(wordsOf(rootOf(error)))
}

/** How long to wait before the same request is made again; undefined if that would not help. */
export function pauseBeforeRetry(error: unknown, retries: number): number | undefined {
  if (overflowIn(error) || refusesTools(error) || isAboutContent(error)) return undefined
  if (error instanceof Silence) return retries < MOST_RETRIES_AFTER_SILENCE ? 0 : undefined
  const wasTaken = error instanceof BrokenReply || (statusOf(error) ?? Number.POSITIVE_INFINITY) < 400
  if (wasTaken) return Math.min(250 * 4 ** retries, LONGEST_PAUSE_MS)
  if (Object(error).isRetryable !== true) return undefined
  return askedPauseMs(error) ?? Math.min(2000 * 2 ** retries, LONGEST_PAUSE_MS)
}

function askedPauseMs(error: unknown): number | undefined {
  const refusal = [error, Object(error).cause].find(APICallError.isInstance)
  const { 'retry-after-ms': ms, 'retry-after': after = '' } = refusal?.responseHeaders ?? {}
  const readings = [Number(ms), Number(after || undefined) * 1000, Date.parse(after) - Date.now()]
  const asked = readings.find((reading) => !Number.isNaN(reading))
  return asked !== undefined && asked >= 0 && asked <= LONGEST_PAUSE_MS ? asked : undefined
}

/** Why a request failed, and what to do about it. */
export function explainFailure(error: unknown): string {
  if (error instanceof BrokenReply && error.cause) return explainFailure(error.cause)
  if (error instanceof BrokenReply || error instanceof EndedEarly) return error.message
  if (error instanceof TriedAgain) return `${explainFailure(error.cause)} ${error.message}`
  const said = String(Object(error).message ?? causeOf(error))
    .slice(0, LONGEST_CAUSE)
    .replace(/\.?\s*$/, '.')
  if (!APICallError.isInstance(error)) return `The model's reply failed: ${said}`
  const { statusCode, url } = error
  if (statusCode === undefined) return `The model at ${URL.parse(url)?.origin} cannot be reached: ${said}`
  if (statusCode < 400) return "The model's reply broke off before its end."
  // What a provider says of a wrong key may quote it.
  if (statusCode === 401) return "The model's provider refused the API key (401). Check the key."
  const advice = statusCode === 404 ? " Check the model's name and address." : ''
  return `The model's provider answered ${statusCode}: ${said}${advice}`
}
