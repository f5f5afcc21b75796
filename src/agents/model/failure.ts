import { APICallError, RetryError, UnsupportedFunctionalityError } from 'ai'
import { causeOf } from '../../core/errors.ts'
import { BrokenReply } from './request.ts'

const LONGEST_CAUSE = 500
const TOO_LONG = /context.{0,20}(?:length|window|size)|too long|too many tokens/i

/** Whether the provider may have refused something in the prompt, so that a leaner one could pass. */
export function isAboutContent(error: unknown): boolean {
  const last = RetryError.isInstance(error) ? error.lastError : error
  if (UnsupportedFunctionalityError.isInstance(last)) return true
  // llama.cpp and Ollama answer 500 to an image that their model cannot see.
  return APICallError.isInstance(last) && [400, 413, 415, 422, 500].includes(last.statusCode ?? 0)
}

/** Why a request failed, and what to do about it. */
export function explainFailure(error: unknown): string {
  if (error instanceof BrokenReply) return error.message
  if (RetryError.isInstance(error))
    return `${explainFailure(error.lastError)} It was tried ${error.errors.length} times.`
  const said = String(Object(error).message ?? causeOf(error))
    .slice(0, LONGEST_CAUSE)
    .replace(/\.?\s*$/, '.')
  if (!APICallError.isInstance(error)) return `The model's reply failed: ${said}`
  const { statusCode, url } = error
  if (statusCode === undefined) return `The model at ${URL.parse(url)?.origin} cannot be reached: ${said}`
  if (statusCode < 400) return "The model's reply broke off before its end."
  // What a provider says of a wrong key may quote it.
  if (statusCode === 401) return "The model's provider refused the API key (401). Check the key."
  const advice =
    statusCode === 404 ? " Check the model's name and address." : TOO_LONG.test(said) ? ' Lower historyTokens.' : ''
  return `The model's provider answered ${statusCode}: ${said}${advice}`
}
