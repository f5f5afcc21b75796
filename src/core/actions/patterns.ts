import type { Part, Word } from './rulings.ts'

// Whether a pattern covers a part for sure, which is what loosening a gate takes.

/** Whether `items` is the pattern with any run of items in place of each `any`. It never backtracks past the last one. */
export function matchesInOrder<Item>(
  pattern: ArrayLike<string>,
  items: ArrayLike<Item>,
  any: string,
  matches: (piece: string, item: Item) => boolean,
): boolean {
  let at = 0
  let lastAny = -1
  let takenTo = 0
  for (let index = 0; index < items.length; ) {
    const piece = pattern[at]
    if (piece === any) {
      lastAny = at++
      takenTo = index
    } else if (piece !== undefined && matches(piece, items[index] as Item)) {
      at++
      index++
    } else if (lastAny < 0) return false
    else {
      at = lastAny + 1
      index = ++takenTo
    }
  }
  while (pattern[at] === any) at++
  return at === pattern.length
}

export const matchesText = (pattern: string, text: string): boolean =>
  matchesInOrder(pattern, text, '*', (a, b) => a === b)

/** A command's pattern as words. Quotes keep a word together. */
export const wordsOfPattern = (pattern: string): string[] =>
  (pattern.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'))

export const climbsOut = (text: string): boolean => /(?:^|[/\\=])\.\.(?:[/\\]|$)/.test(text)

/** `src/*` is not meant for `src/../../etc`. */
const coversWord = (piece: string, word: Word): boolean =>
  typeof word === 'string' && (piece === word || (matchesText(piece, word) && !climbsOut(word)))

/** As in `.gitignore`: a name without a slash counts in any folder, and a folder stands for all that is in it. */
export function matchesPath(pattern: string, path: string): boolean {
  const namesIn = (text: string): string[] => text.split('/').filter((name) => name !== '' && name !== '.')
  const isAnywhere = !pattern.replace(/\/$/, '').includes('/')
  const names = namesIn(pattern)
  // Otherwise `src/*` would be `src/**`.
  const within = names.at(-1)?.includes('*') ? [] : ['**']
  return matchesInOrder([...(isAnywhere ? ['**'] : []), ...names, ...within], namesIn(path), '**', matchesText)
}

export function covers(pattern: string, part: Part): boolean {
  if (part.kind === 'text') return false
  const isSpecial = part.doubt !== undefined || part.caution !== undefined
  if (isSpecial && pattern.includes('*')) return false
  if (part.kind === 'command')
    return part.words.length > 0 && matchesInOrder(wordsOfPattern(pattern), part.words, '*', coversWord)
  if (part.doubt !== undefined) return false
  if (isSpecial) return pattern.replace(/^\.\//, '') === part.path || pattern === part.absolutePath
  if (pattern.startsWith('/')) return matchesPath(pattern, part.absolutePath)
  return part.path !== part.absolutePath && matchesPath(pattern, part.path)
}

/** In an allowance for commands, `> logs/*` is for a file that they write, and `< data/*` for one that they read. */
export const REDIRECTION_MARKS = { write: '>', read: '<' } as const

export function allowanceCovers(pattern: string, part: Part, isCommand: boolean): boolean {
  if (!isCommand || (part.kind !== 'read' && part.kind !== 'write')) return covers(pattern, part)
  return pattern.startsWith(REDIRECTION_MARKS[part.kind]) && covers(pattern.slice(1).trim(), part)
}
