import type { Root } from 'mdast'
import { lastBlock, parseMarkdown, wordsOf } from './format/markdown.ts'

/** For the system prompt of a model whose replies may get addenda. */
export const ADDENDA_INSTRUCTIONS = `A reply may hold questions, but never ends with one. If you need to ask something, ask it and then close with a statement, such as what you will do with the answer.
After you have finished, a short note on something left open earlier may be added to your reply, under a rule and a ➕. Never write such a note yourself, and don't imitate the ones in the conversation. The person has read them, so "yes, do that" may refer to one.`

/** What may follow a question mark and leave it the last word: closing marks, emoji and smileys. */
const TRAILER = /[\s!"'”’»)\]*_~\p{Extended_Pictographic}\p{Emoji_Modifier}]|\uFE0F|\u200D/u
const SMILEY = /\s(?:[:;]-?[()DPp]|:\w{1,30}:)\s*$/
const TAIL_CHARS = 200

function textEndsWithQuestion(text: string): boolean {
  const last = [...text.trimEnd().slice(-TAIL_CHARS).replace(SMILEY, '')].findLast((mark) => !TRAILER.test(mark))
  return last === '?' || last === '？' || last === '؟'
}

export function treeEndsWithQuestion(tree: Root): boolean {
  const block = lastBlock(tree)
  return (block.type === 'paragraph' || block.type === 'heading') && textEndsWithQuestion(wordsOf(block))
}

/** Whether the last words are a question. A question mark in code or in a table asks nothing. */
export function endsWithQuestion(markdown: string): boolean {
  return /[?？؟]/.test(markdown.trimEnd().slice(-TAIL_CHARS)) && treeEndsWithQuestion(parseMarkdown(markdown))
}
