const SECTION = /^\s*#+\s*(?:question|options|context|how to respond)\s*$/i
const OPTION = /^[A-D]\) /
const SIGN = /[\p{Extended_Pictographic}✓✗]/gu

interface Line {
  text: string
  /** What is compared, since editors restyle a text. Empty for a line that says nothing. */
  words: string
}

export const isCopy = (lines: readonly string[]): boolean =>
  lines.some((line) => /^\W*(?:pending question|how to respond)\W*$/i.test(line) || SECTION.test(line))

/** What somebody typed into a copy of the question. Its own lines may have been deleted or rewrapped. */
export function addedTo(asked: readonly string[], copy: readonly string[]): string[] {
  // A tick is an answer, but an emoji of the question may not have survived the editor.
  const oldSigns = new Set(asked.join('').match(SIGN))
  const lineOf = (text: string): Line => {
    const signs = text.match(SIGN)?.filter((sign) => !oldSigns.has(sign)) ?? []
    return { text, words: [...(text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []), ...signs].join(' ') }
  }
  const isWritten = ({ words }: Line): boolean => words !== ''
  const lines = copy.map(lineOf)
  const typed = new Map(changes(asked.map(lineOf).filter(isWritten), lines.filter(isWritten)).flatMap(typedIn))
  let isTyped = false
  return lines.flatMap((line) => {
    // Blank lines and fences go with the line before them.
    if (isWritten(line)) isTyped = typed.has(line)
    return isTyped ? [typed.get(line) ?? line.text] : []
  })
}

/** A stretch in which the copy differs. */
interface Change {
  removed: Line[]
  added: Line[]
}

function changes(original: readonly Line[], copy: readonly Line[]): Change[] {
  const known = new Set(original.map(({ words }) => words))
  const lastPlace = new Map(copy.map(({ words }, index) => [words, index]))
  const found: Change[] = []
  let added: Line[] = []
  let next = 0

  /** A line that stands before others of the question, or outside its section, was typed: "B) Production". */
  function placeOf({ text, words }: Line, index: number): number | undefined {
    for (let place = next; known.has(words); place++) {
      const line = original[place]
      if (line?.words === words) return place
      if (!line || (lastPlace.get(line.words) ?? -1) > index) break
      if (SECTION.test(line.text) && !SECTION.test(text)) break
    }
    return undefined
  }

  for (const [index, line] of copy.entries()) {
    const place = placeOf(line, index)
    if (place === undefined) added.push(line)
    else {
      found.push({ removed: original.slice(next, place), added })
      added = []
      next = place + 1
    }
  }
  return [...found, { removed: original.slice(next), added }]
}

/** The added lines that are not the removed ones in another shape, each with its new text. */
function typedIn({ removed, added }: Change): [Line, string][] {
  const joined = (lines: Line[]): string => ` ${lines.map(({ words }) => words).join(' ')} `
  const prose = removed.filter(({ text }) => !OPTION.test(text))
  const [allWords, proseWords] = [joined(removed), joined(prose)]
  let position = 0
  return added.flatMap((line): [Line, string][] => {
    const { text, words } = line
    const isLoneWord = added.length === 1 && !words.includes(' ')
    if (!isLoneWord && allWords.startsWith(` ${words} `, position)) {
      position += words.length + 1
      return []
    }
    if (words.split(' ').length > 3 && proseWords.includes(` ${words}`)) {
      position = allWords.indexOf(` ${words}`) + words.length + 1
      return []
    }
    const continued = prose.find((old) => text.startsWith(old.text) && `${words} `.startsWith(`${old.words} `))
    const own = continued ? text.slice(continued.text.length).replace(/^\s*(?:[—–:]|[-=]+>?\s)?\s*/, '') : text
    return [[line, own]]
  })
}
