import type { ContentBlock, Diff, ToolCallContent } from '@agentclientprotocol/sdk'
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff'
import type { Preview } from '../../core/vocabulary.ts'

const DIFF_TIME_MS = 250

export function textOf(block: ContentBlock): string {
  if (block.type === 'text') return block.text
  if (block.type === 'resource_link') return `${block.name} (${block.uri})`
  if (block.type === 'resource') return 'text' in block.resource ? block.resource.text : `(${block.resource.uri})`
  return `(${block.mimeType})`
}

/** What a tool call's content shows: its diffs as one, and its texts as one. Either may be empty. */
export function readContent(content: readonly ToolCallContent[]): { diff: string; output: string } {
  return {
    diff: content.flatMap((item) => (item.type === 'diff' ? [unifiedDiff(item)] : [])).join(''),
    output: content.flatMap((item) => (item.type === 'content' ? [textOf(item.content)] : [])).join('\n'),
  }
}

export const previewsOf = (texts: Partial<Record<Preview['kind'], string>>): Preview[] =>
  (['command', 'diff', 'text'] as const).flatMap((kind) => (texts[kind] ? [{ kind, text: texts[kind] }] : []))

function unifiedDiff({ path, oldText, newText }: Diff): string {
  const options = { context: 3, timeout: DIFF_TIME_MS, headerOptions: FILE_HEADERS_ONLY }
  const patch = createTwoFilesPatch(path, path, oldText ?? '', newText, undefined, undefined, options)
  return patch ?? wholeRewrite(path, linesOf(oldText ?? ''), linesOf(newText))
}

const linesOf = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n'))

/** For texts so unlike that finding the shortest diff would block the server. */
function wholeRewrite(path: string, before: string[], after: string[]): string {
  const header = [`--- ${path}`, `+++ ${path}`, `@@ -1,${before.length} +1,${after.length} @@`]
  return [...header, ...before.map((line) => `-${line}`), ...after.map((line) => `+${line}`), ''].join('\n')
}
