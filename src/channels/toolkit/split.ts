/** Where a text may be cut, the best place first: after a paragraph, a line, a sentence, a word. */
const SEAMS = [/\n{2,}/g, /\n/g, /[.!?…]["')\]]*\s+|[。!?]/g, /\s+/g]

const graphemes = new Intl.Segmenter()

/** The size of a text inside a JSON request, which is never less than its own. */
export const sizeOf = (text: string): number => Buffer.byteLength(JSON.stringify(text)) - 2

/** The longest start of the text that fits, in whole characters. */
export function headOf(text: string, maxBytes: number): string {
  let fits = 0
  for (let tooLong = Math.min(text.length, maxBytes) + 1; tooLong - fits > 1; ) {
    const middle = (fits + tooLong) >> 1
    if (sizeOf(text.slice(0, middle).toWellFormed()) <= maxBytes) fits = middle
    else tooLong = middle
  }
  if (fits === text.length) return text
  const boundary = graphemes.segment(text.slice(0, fits + 2)).containing(fits)?.index
  return text.slice(0, boundary || Math.max(1, fits))
}

export function clipped(text: string, maxBytes: number): string {
  const head = headOf(text, maxBytes)
  return head === text ? text : `${head}…`
}

function cutAt(head: string): number {
  for (const seam of SEAMS) {
    const last = [...head.matchAll(seam)].at(-1)
    if (last && last.index >= head.length / 3) return last.index + last[0].length
  }
  return head.length
}

/** Cuts a text into parts of at most `maxBytes`, at the most natural places. Joined, they are the text again. */
export function splitText(text: string, maxBytes: number): string[] {
  const parts: string[] = []
  for (let rest = text; rest !== ''; ) {
    const head = headOf(rest, maxBytes)
    const end = head === rest ? rest.length : cutAt(head)
    parts.push(rest.slice(0, end))
    rest = rest.slice(end)
  }
  return parts
}

/** Joins paragraphs into as few posts of at most `maxBytes` as their order allows. */
export function packed(paragraphs: readonly string[], maxBytes: number): string[] {
  const posts: string[] = []
  let roomBytes = 0
  for (const paragraph of paragraphs) {
    const bytes = sizeOf(`\n\n${paragraph}`)
    posts.push(bytes <= roomBytes ? `${posts.pop()}\n\n${paragraph}` : paragraph)
    roomBytes = bytes <= roomBytes ? roomBytes - bytes : maxBytes - sizeOf(paragraph)
  }
  return posts
}
