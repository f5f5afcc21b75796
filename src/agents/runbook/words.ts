/** The words of a request that stand for several checks. */
export const GROUP_WORDS = {
  all: ['all', 'everything'],
  failed: ['failed', 'failing', 'failures'],
  again: ['again', 'retry', 'repeat', 'rerun'],
  next: ['next', 'continue', 'resume', 'proceed'],
} as const

export type Group = keyof typeof GROUP_WORDS

/** Lower-case words without apostrophes, so that "Don’t" is "dont" and "disk-space" is two. */
export function wordsOf(text: string): string[] {
  return (
    text
      .normalize('NFKC')
      .toLowerCase()
      .replace(/['’]/g, '')
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  )
}

/** The runtime takes the words for stopping before any agent sees them. */
const KEYWORDS = new Set([...Object.values(GROUP_WORDS).flat(), 'help', 'no', 'stop', 'wait', 'pause', 'abort'])

export const isKeyword = (name: string): boolean => KEYWORDS.has(wordsOf(name).join(' '))

/** Text that has no words, such as an emoji, is compared as it is. */
export const saysTheSame = (a: string, b: string): boolean =>
  (wordsOf(a).join(' ') || a) === (wordsOf(b).join(' ') || b)
