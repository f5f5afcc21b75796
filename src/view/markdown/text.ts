const MARKUP = /[\\`*_[\]<>#|~&!]/g

/** Text that a Markdown reader shows as it is, on one line. */
export function inline(text: string): string {
  return text.replace(/\s+/g, ' ').replace(MARKUP, '\\$&')
}

/** A code block whose fence is longer than any inside it, so that the text cannot end it. */
export function fenced(text: string, language = 'text'): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2)
  const fence = '`'.repeat(longestRun + 1)
  return `${fence}${language}\n${text.replace(/\n$/, '')}\n${fence}`
}

/** Markdown as a quotation, which keeps an open fence or a heading from reaching what follows. */
export function quoted(markdown: string): string {
  return markdown
    .split(/\r\n|\r|\n/)
    .map((line) => (line === '' ? '>' : `> ${line}`))
    .join('\n')
}

/** Somebody's plain text as a quotation, with its line breaks. */
export function quotedText(text: string): string {
  // All lines at once, since a text can have a great many.
  const escaped = text
    .trim()
    .replace(/\r\n?/g, '\n')
    .replace(/[^\S\n]+/g, ' ')
    .replace(MARKUP, '\\$&')
    .replace(/^ ?(\d*)([-+=.)])/gm, '$1\\$2')
  return escaped === '' ? '>' : `> ${escaped.replaceAll('\n', '  \n> ')}`
}

export const paragraphs = (parts: readonly (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join('\n\n')
