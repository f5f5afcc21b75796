import { existsSync, globSync, readFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { Nodes } from 'mdast'
import { fromMarkdown } from 'mdast-util-from-markdown'
import { gfmFromMarkdown } from 'mdast-util-gfm'
import { gfm } from 'micromark-extension-gfm'
import { expect, test } from 'vitest'

const ROOT = join(import.meta.dirname, '../..')

const PAGES = globSync(['README.md', 'CHANGELOG.md', '{docs,examples}/**/*.md'], {
  cwd: ROOT,
  exclude: ['**/node_modules'],
})

const ABSOLUTE_URL = /^(?:[a-z][a-z\d+.-]*:|\/\/)/i

const descend = (node: Nodes): Nodes[] => [node, ...('children' in node ? node.children.flatMap(descend) : [])]

const nodesOf = (markdown: string): Nodes[] =>
  descend(fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }))

/** The anchors that GitHub gives a page's headings. It numbers those that repeat. */
function anchorsOf(markdown: string): Set<string> {
  const anchors = new Set<string>()
  for (const heading of nodesOf(markdown).filter(({ type }) => type === 'heading')) {
    const slug = descend(heading)
      .map((node) => (node.type === 'text' || node.type === 'inlineCode' ? node.value : ''))
      .join('')
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-')
    let anchor = slug
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${slug}-${repeat}`
    anchors.add(anchor)
  }
  return anchors
}

const anchorsByFile = new Map<string, Set<string>>()

function hasAnchor(file: string, anchor: string): boolean {
  const anchors = anchorsByFile.get(file) ?? anchorsOf(readFileSync(file, 'utf8'))
  anchorsByFile.set(file, anchors)
  return anchors.has(anchor)
}

function resolves(url: string, from: string): boolean {
  const [path, anchor] = url.split('#').map(decodeURIComponent)
  const target = path ? resolve(dirname(from), path) : from
  if (!existsSync(target)) return false
  // GitHub shows a folder's README, and anchors in other files are line numbers.
  const page = existsSync(join(target, 'README.md')) ? join(target, 'README.md') : target
  return !anchor || !page.endsWith('.md') || hasAnchor(page, anchor)
}

/** The relative links and images that lead nowhere, if this Markdown is in the file `from`. */
const brokenLinks = (markdown: string, from: string): string[] =>
  nodesOf(markdown)
    .flatMap((node) => ('url' in node ? [node.url] : []))
    .filter((url) => !ABSOLUTE_URL.test(url) && !resolves(url, from))

test.each(PAGES)('every relative link and anchor in %s resolves', (page) => {
  const file = join(ROOT, page)
  expect(brokenLinks(readFileSync(file, 'utf8'), file)).toEqual([])
})

test('a missing file, image or heading is found, and code and other sites are left alone', () => {
  const markdown = [
    '[a](glossary.md) [b](glossary.md#people) [c](#actions) [d](https://example.com/x.md) `[e](code.md)`',
    '[f](missing.md) ![g](missing.png) [h](#missing)',
    '| Table |\n|---|\n| [i](glossary.md#missing) |',
    '[j]: defined.md',
  ].join('\n\n')
  expect(brokenLinks(markdown, join(ROOT, 'docs/glossary.md'))).toEqual([
    'missing.md',
    'missing.png',
    '#missing',
    'glossary.md#missing',
    'defined.md',
  ])
})

test('anchors drop punctuation and markup, and number a heading that repeats', () => {
  const anchors = anchorsOf("# An asker's token\n## `useChat` and AG-UI\n## Limits\n## Limits\n```\n# code\n```")
  expect([...anchors]).toEqual(['an-askers-token', 'usechat-and-ag-ui', 'limits', 'limits-1'])
})
