import { endsWithQuestion } from '../closing.ts'
import { MARKER, MOST_ADDENDA, RULES } from './contract.ts'
import { canCarryAddenda } from './data.ts'
import { parseMarkdown } from './markdown.ts'
import { markersIn } from './markers.ts'
import { closingLine, closingTags, LINE_END } from './open-blocks.ts'
import { checkParagraph } from './validate.ts'

export interface AddendumText {
  sticker?: string
  /** One paragraph of Markdown. */
  text: string
}

export interface AppendOptions {
  /** `line` (the default) draws the rule with `─`, and `dashes` with `---`. */
  rule?: keyof typeof RULES
}

const paragraphOf = ({ sticker = '', text }: AddendumText): string => `${sticker} ${text}`.replace(/\s+/g, ' ').trim()

/** Whether this may follow the earlier text as an addendum. */
export function fits(addendum: AddendumText, earlier: string): boolean {
  const paragraph = paragraphOf(addendum)
  return !endsWithQuestion(paragraph) && checkParagraph(paragraph, earlier).every((v) => v.severity !== 'error')
}

/** What to put after a reply, and which of the addenda that holds. */
export function renderAddenda<Item extends AddendumText>(
  markdown: string,
  addenda: readonly Item[],
  { rule = 'line' }: AppendOptions = {},
): { markdown: string; kept: Item[] } {
  if (addenda.length === 0) return { markdown: '', kept: [] }
  const earlier = markersIn(markdown, markdown.split(LINE_END)).filter(
    ({ block, standsAlone }) => standsAlone && !block,
  )
  const room = MOST_ADDENDA - earlier.length
  const kept: Item[] = []
  for (const addendum of addenda) {
    if (kept.length < room && fits(addendum, [markdown, ...kept.map(paragraphOf)].join('\n'))) kept.push(addendum)
  }
  const tree = kept.length > 0 ? parseMarkdown(markdown) : undefined
  if (!tree || !canCarryAddenda(markdown, tree)) return { markdown: '', kept: [] }

  const closing = closingLine(markdown, tree)
  const tags = closingTags(tree, closing)
  const ending = (markdown.endsWith('\n') ? '' : '\n') + (closing ? `${closing}\n` : '') + (tags && `\n${tags}\n`)
  const blocks = kept.map((addendum) => `\n${RULES[rule]}\n${MARKER}\n\n${paragraphOf(addendum)}`)
  return { markdown: ending + blocks.join('\n'), kept }
}

/**
 * The reply with up to two addenda after it. An open fence is closed first. An addendum that would break the format is
 * left out, and a reply that is only JSON, code or a table is returned as it is.
 */
export function appendAddenda(markdown: string, addenda: readonly AddendumText[], options?: AppendOptions): string {
  return markdown + renderAddenda(markdown, addenda, options).markdown
}
