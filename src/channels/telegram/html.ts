import { splitText } from '../toolkit/split.ts'

/** In UTF-16 units, not counting markup. */
export const LONGEST_TEXT = 4096
/** Telegram ignores any further ones, which would leave code as ordinary text. */
const MOST_ENTITIES = 100
/** Telegram refuses a message whose entities are too long, and doesn't say from where. */
const MOST_LINK_CHARS = 4096

/** What holds runs. Telegram lets none of these contain another. */
export type Box = { tag: 'code' | 'blockquote' } | { tag: 'pre'; language?: string } | { tag: 'a'; url: string }

/** A stretch of text in one style. Neighbours with the very same `box` are inside one. */
export interface StyledText {
  text: string
  marks?: readonly ('b' | 'i' | 's')[]
  box?: Box
}

/** What Telegram would make a mention of. A lone `@` may have its name in the next run, or behind a character that Telegram drops. */
const PING = /((?<![a-z\d])@(?:\w+|(?![ \n]))|(?<![a-z\d])tg:\/\/\S*)/i
const WORD_JOINER = '\u2060'
const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' }

const escaped = (text: string): string => text.toWellFormed().replace(/[&<>"]/g, (sign) => ESCAPES[sign] ?? sign)

const isCode = ({ box }: StyledText): boolean => box?.tag === 'code' || box?.tag === 'pre'

/** Telegram finds no mention in code, where a name can also still be copied. Where code cannot be, the name is broken. */
function withoutPings(run: StyledText): StyledText[] {
  if (isCode(run)) return [run]
  return run.text.split(PING).map((text, index) => {
    if (index % 2 === 0) return { ...run, text }
    const broken = { ...run, text: text.replace(/[@:]/g, `$&${WORD_JOINER}`) }
    return run.box || text === '@' ? broken : { text, box: { tag: 'code' } }
  })
}

function tagsOf(box: Box | undefined): [string, string] {
  if (!box) return ['', '']
  if (box.tag === 'a') return [`<a href="${escaped(box.url)}">`, '</a>']
  if (box.tag === 'pre' && box.language) return [`<pre><code class="language-${box.language}">`, '</code></pre>']
  return [`<${box.tag}>`, `</${box.tag}>`]
}

/** HTML, and what Telegram counts of it. */
interface Drawn {
  html: string
  length: number
  entities: number
  linkChars: number
}

const fits = ({ length, entities, linkChars }: Drawn): boolean =>
  length <= LONGEST_TEXT && entities <= MOST_ENTITIES && linkChars <= MOST_LINK_CHARS

function draw(given: readonly StyledText[]): Drawn | undefined {
  if (given.reduce((sum, { text }) => sum + text.length, 0) > LONGEST_TEXT) return undefined
  const runs = given.flatMap(withoutPings).filter(({ text }) => text !== '')
  const drawn = { html: '', length: 0, entities: 0, linkChars: 0 }
  for (const [index, run] of runs.entries()) {
    const { text, box } = run
    const marks = isCode(run) ? [] : (run.marks ?? [])
    const [open, close] = tagsOf(box)
    if (box && box !== runs[index - 1]?.box) {
      drawn.html += open
      drawn.entities++
      drawn.linkChars += box.tag === 'a' ? box.url.length : 0
    }
    drawn.html += marks.reduce((inner, mark) => `<${mark}>${inner}</${mark}>`, escaped(text))
    if (box !== runs[index + 1]?.box) drawn.html += close
    drawn.length += text.length
    drawn.entities += marks.length
  }
  return fits(drawn) ? drawn : undefined
}

/** The runs as one message that pings nobody; undefined if they don't fit in one. */
export const htmlOf = (runs: readonly StyledText[]): string | undefined => draw(runs)?.html

/** Blocks as such messages. A cut falls between blocks if it can, and a style or code that is cut goes on in the next. */
export function messagesOf(blocks: readonly StyledText[][]): string[] {
  const messages: Drawn[] = []
  for (const piece of blocks.flatMap((block) => piecesOf(block, LONGEST_TEXT))) {
    const last = messages.at(-1)
    const joined = last && {
      html: `${last.html}\n\n${piece.html}`,
      length: last.length + 2 + piece.length,
      entities: last.entities + piece.entities,
      linkChars: last.linkChars + piece.linkChars,
    }
    if (joined && fits(joined)) messages[messages.length - 1] = joined
    else messages.push(piece)
  }
  return messages.map(({ html }) => html)
}

/** Parts of a block that each fit in a message, and are not blank, which Telegram refuses. */
function piecesOf(runs: readonly StyledText[], mostBytes: number): Drawn[] {
  const text = runs.map((run) => run.text).join('')
  if (!/[^\s\p{Cc}\p{Cf}]/u.test(text)) return []
  const whole = draw(runs)
  if (whole) return [whole]
  let [index, used] = [0, 0]
  return splitText(text, mostBytes).flatMap((part) => {
    const piece: StyledText[] = []
    for (let wanted = part.length, run = runs[index]; wanted > 0 && run; run = runs[index]) {
      const taken = run.text.slice(used, used + wanted)
      piece.push({ ...run, text: taken })
      wanted -= taken.length
      used += taken.length
      if (used === run.text.length) [index, used] = [index + 1, 0]
    }
    return piecesOf(piece, mostBytes / 2)
  })
}
