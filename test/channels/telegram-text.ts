// How Telegram reads a message's text, from "Formatting options" in the Bot API's docs.

const TYPES = {
  b: 'bold',
  i: 'italic',
  s: 'strikethrough',
  code: 'code',
  pre: 'pre',
  a: 'text_link',
  blockquote: 'blockquote',
}
const STYLES = ['bold', 'italic', 'strikethrough']
const NAMED = { lt: '<', gt: '>', amp: '&', quot: '"' }
const MOST_ENTITIES = 100

export class Refusal extends Error {
  constructor(description, status = 400, parameters = undefined) {
    super(status === 400 ? `Bad Request: ${description}` : description)
    Object.assign(this, { status, parameters })
  }
}

const unparsable = (why) => new Refusal(`can't parse entities: ${why}`)
const isCode = ({ type }) => type === 'code' || type === 'pre'

function unescaped(text) {
  if (/[<>]|&(?!(?:lt|gt|amp|quot);)/.test(text)) throw unparsable('a sign is not escaped')
  return text.replace(/&(\w+);/g, (_, name) => NAMED[name])
}

function parseHtml(html) {
  const [entities, open] = [[], []]
  let text = ''
  for (const token of html.split(/(<[^<>]*>)/)) {
    const [, slash, tag, attribute, value] = /^<(\/?)(\w+)(?: (href|class)="([^"]*)")?>$/.exec(token) ?? []
    const type = TYPES[tag]
    const outer = open.at(-1)
    if (!tag) text += unescaped(token)
    else if (!type) throw unparsable(`Unsupported start tag "${tag}"`)
    else if (slash) {
      if (open.pop()?.type !== type) throw unparsable('Unmatched end tag')
      if (!outer.namesLanguage) entities.push({ ...outer, length: text.length - outer.offset })
    } else if (attribute === 'class' && outer?.type === 'pre') {
      outer.language = value.replace(/^language-/, '')
      open.push({ type, namesLanguage: true })
    } else {
      const mayHold = (other) =>
        !isCode(other) && !isCode({ type }) && [type, other.type].some((each) => STYLES.includes(each))
      if (!open.every(mayHold)) throw unparsable(`"${tag}" cannot be nested there`)
      open.push({ type, offset: text.length, ...(attribute === 'href' && { url: unescaped(value) }) })
    }
  }
  if (open.length > 0) throw unparsable("Can't find end tag")
  return { text, entities: entities.sort((a, b) => a.offset - b.offset).slice(0, MOST_ENTITIES) }
}

/** What Telegram finds in any text by itself. */
export function foundIn(text, given = []) {
  const find = (type, pattern) =>
    [...text.matchAll(pattern)].map(({ 0: found, index }) => ({ type, offset: index, length: found.length }))
  const isInCode = ({ offset, length }) =>
    given.some((code) => isCode(code) && code.offset < offset + length && offset < code.offset + code.length)
  return [...find('mention', /(?<![\p{L}\d_])@\w{2,32}/gu), ...find('bot_command', /(?<![\w/])\/\w+(?:@\w+)?/g)].filter(
    (entity) => !isInCode(entity),
  )
}

export function readText(given, mode) {
  if (mode !== undefined && mode !== 'HTML') throw new Refusal('unsupported parse_mode')
  if (!given?.isWellFormed()) throw new Refusal('strings must be encoded in UTF-8')
  const cleaned = given.replaceAll('\r', '')
  const { text, entities } = mode ? parseHtml(cleaned) : { text: cleaned, entities: [] }
  if (text.trim() === '') throw new Refusal('message text is empty')
  if (text.length > 4096) throw new Refusal('message is too long')
  return { text, entities: [...entities, ...foundIn(text, entities)] }
}

/** Whom a message would alert. */
export const pingsOf = ({ text, entities = [] }) =>
  entities
    .filter(({ type, url }) => type === 'mention' || /^tg:/i.test(url ?? ''))
    .map(({ url, offset, length }) => url ?? text.slice(offset, offset + length))
