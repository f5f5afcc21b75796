import { getManyValues, none } from 'stream-chain/core'
import { Assembler } from 'stream-json/core/assembler.js'
import { jsonParser, type Token, type TokenSource } from 'stream-json/core/parser.js'
import { causeOf, refuse } from '../../core/errors.ts'
import { chunksOf, refuseValues, type SizeCheck } from '../body.ts'
import { LEFT_OUT, MOST_HISTORY_VALUES, refuseHistory } from './history.ts'

/** What a value costs in memory beyond its text, so that a body of empty objects counts for what it takes. */
const BYTES_PER_TOKEN = 16
/** A string up to this long is not worth letting go of. It may well be an address already. */
const SHORT_CHARS = 1024
/** The parser gives all of a piece's tokens at once, however large the chunks are in which a body comes. */
const PIECE_BYTES = 64 * 1024
/** The containers around a message's part: the body, its messages, the message, and its list of parts. */
const PART_DEPTH = 4
/** The parser's stack has each open container and then its key: the body, its messages, the message, and so on. */
const MESSAGE_IN_STACK = 4

type Fields = Record<string, unknown>

/** Where a protocol's request has its session's id, and each of its `messages` the content of its files. */
export interface HistoryShape {
  sessionKey: string
  /** The keys from a message to a file's content. The second step, an index, is left out. */
  fileKeys: [list: string, ...rest: string[]]
  /** The fields that give a file by its URL, in the object that held its content. */
  byUrl(url: string): Fields
}

export interface HistoryLimits {
  /** The whole body. */
  bodyBytes: number
  /** Once this much has been read, the files that the session has are let go. */
  leanBytes: number
  /** While more than this is in memory, so are the oldest that it lacks. */
  keptBytes: number
}

export interface HistorySource {
  shape: HistoryShape
  limits: HistoryLimits
  hold: SizeCheck
  /** The URLs of a message's attachments in the view; undefined if the session lacks the message. */
  urlsOf(sessionId: string, messageId: string): Promise<string[] | undefined>
}

interface File {
  holder: Fields
  message: Fields
  chars: number
}

/**
 * Reads a body that is too large to hold, because a client sends every file of the conversation again with each message.
 * The files that the session has are replaced by their addresses as they pass.
 */
export async function readLongHistory(request: Request, source: HistorySource): Promise<unknown> {
  const reader = new HistoryReader(source)
  for await (const chunk of chunksOf(request)) {
    for (let start = 0; start < chunk.length; start += PIECE_BYTES)
      await reader.read(chunk.subarray(start, start + PIECE_BYTES))
  }
  return reader.end()
}

class HistoryReader {
  readonly #source: HistorySource
  readonly #decoder = new TextDecoder('utf-8', { fatal: true })
  readonly #parse = jsonParser({ packStrings: false, streamKeys: false, streamNumbers: false })
  readonly #assembler = new Assembler<Fields>()
  #bodyBytes = 0
  #keptBytes = 0
  #values = 0
  /** The string that is being read. It has no pieces any more once it has proved too large. */
  #string: { pieces: string[] | undefined; isFile: boolean; chars: number } = { pieces: [], isFile: false, chars: 0 }
  /** The files whose content is in memory, oldest first. */
  readonly #kept = new Set<File>()
  #filesOfMessage: File[] = []
  /** Whole messages' files, of which the session has yet to be asked. */
  #unchecked: File[][] = []
  /** So that a body cannot have one large message read from the store again and again. */
  readonly #checkedIds = new Set<string>()
  readonly #replaced = new Map<Fields, string>()

  constructor(source: HistorySource) {
    this.#source = source
  }

  async read(piece: Uint8Array): Promise<void> {
    const { limits, hold } = this.#source
    this.#bodyBytes += piece.length
    this.#keptBytes += piece.length
    if (this.#bodyBytes > limits.bodyBytes) refuseHistory(limits.bodyBytes)
    this.#take(() => this.#decoder.decode(piece, { stream: true }))
    if (this.#bodyBytes > limits.leanBytes) await this.#replaceKnown()
    if (this.#keptBytes > limits.keptBytes) this.#makeRoom()
    hold(this.#keptBytes)
  }

  end(): unknown {
    this.#take(() => this.#decoder.decode())
    this.#take(() => none)
    // Only now, since a field that says how to read the content may follow it.
    for (const [holder, url] of this.#replaced) Object.assign(holder, this.#source.shape.byUrl(url))
    return this.#assembler.current
  }

  #take(text: () => string | typeof none): void {
    let tokens: ReturnType<TokenSource>
    try {
      // Its types leave out `none`, which ends the input.
      tokens = this.#parse(text() as string)
    } catch (error) {
      refuse('invalid_input', `The body is not JSON in UTF-8: ${causeOf(error)}`)
    }
    if (tokens !== none) for (const token of getManyValues(tokens)) this.#consume(token)
  }

  #consume(token: Token): void {
    const string = this.#string
    if (token.name === 'stringChunk') {
      if (string.pieces) string.chars += token.value.length
      else this.#keptBytes -= token.value.length
      string.pieces?.push(token.value)
      return
    }
    this.#keptBytes += BYTES_PER_TOKEN
    const isValue = token.name !== 'keyValue' && !token.name.startsWith('end')
    if (isValue && ++this.#values > MOST_HISTORY_VALUES) refuseValues(MOST_HISTORY_VALUES)
    if (token.name === 'startString') this.#string = { pieces: [], isFile: this.#isAtFile(), chars: 0 }
    else if (token.name === 'endString') this.#endString()
    else this.#assembler.consume(token)
    if (token.name === 'endObject' && this.#assembler.depth === 2 && this.#filesOfMessage.length > 0) {
      if (this.#filesOfMessage.some((file) => this.#kept.has(file))) this.#unchecked.push(this.#filesOfMessage)
      this.#filesOfMessage = []
    }
  }

  #isAtFile(): boolean {
    const assembler = this.#assembler
    const [list, ...rest] = this.#source.shape.fileKeys
    if (assembler.key !== rest.at(-1) || assembler.depth !== rest.length + PART_DEPTH) return false
    const [root, messageIndex, listKey, partIndex, ...keys] = [...assembler.path, assembler.key]
    const isInLists = typeof messageIndex === 'number' && typeof partIndex === 'number'
    return isInLists && root === 'messages' && listKey === list && keys.every((key, index) => key === rest[index])
  }

  #endString(): void {
    const { pieces, isFile, chars } = this.#string
    const { current: holder, stack } = this.#assembler
    this.#string = { pieces: [], isFile: false, chars: 0 }
    // A lone piece is a slice of all that was parsed with it, and would keep that in memory. A joined string is a copy.
    this.#assembler.stringValue([' ', ...(pieces ?? [])].join('').slice(1))
    if (!isFile || !holder) return
    const file = { holder, message: stack[MESSAGE_IN_STACK] as Fields, chars }
    this.#filesOfMessage.push(file)
    if (!pieces) this.#replace(file, LEFT_OUT)
    else if (chars > SHORT_CHARS) this.#kept.add(file)
  }

  async #replaceKnown(): Promise<void> {
    const { stack, current } = this.#assembler
    const body = (stack[0] ?? current) as Fields | null
    const sessionId = body?.[this.#source.shape.sessionKey]
    if (typeof sessionId !== 'string') return
    for (const files of this.#unchecked.splice(0)) {
      const messageId = files[0]?.message.id
      if (typeof messageId !== 'string' || this.#checkedIds.has(messageId)) continue
      this.#checkedIds.add(messageId)
      const urls = await this.#source.urlsOf(sessionId, messageId)
      if (urls?.length !== files.length) continue
      for (const [index, file] of files.entries()) {
        const url = urls[index]
        // What the session has may be a long link, and then there is nothing to gain.
        if (url !== undefined && url.length < file.chars) this.#replace(file, url)
      }
    }
  }

  /** The oldest go first, since the newest message is the one that the request was made for. */
  #makeRoom(): void {
    const { keptBytes } = this.#source.limits
    for (const file of this.#kept) {
      if (this.#keptBytes <= keptBytes) return
      this.#replace(file, LEFT_OUT)
    }
    const string = this.#string
    if (this.#keptBytes > keptBytes && string.isFile) {
      this.#keptBytes -= string.chars
      this.#string = { ...string, pieces: undefined, chars: 0 }
    }
    if (this.#keptBytes > keptBytes)
      refuse('too_large', `A chat's history can be ${keptBytes} bytes at most, its files aside. Send only its end.`)
  }

  #replace(file: File, url: string): void {
    if (this.#kept.delete(file)) this.#keptBytes -= file.chars
    this.#keptBytes += url.length
    Object.assign(file.holder, this.#source.shape.byUrl(url))
    this.#replaced.set(file.holder, url)
  }
}
