type Tags = readonly [opening: string, closing: string]

const THINK: Tags = ['<think>', '</think>']
const FENCE = '```'

/** How models mark their reasoning where a server doesn't take it out of the text. */
const AT_A_LINE_START: Tags[] = [THINK, ['<thinking>', '</thinking>']]
const AT_THE_START: Tags[] = [
  ...AT_A_LINE_START,
  ...['thought', 'reasoning', 'seed:think'].map((name): Tags => [`<${name}>`, `</${name}>`]),
  ['[THINK]', '[/THINK]'],
  ['◁think▷', '◁/think▷'],
  ['<|channel>thought', '<channel|>'],
  ['<|channel|>analysis<|message|>', '<|channel|>final<|message|>'],
]

/** Small models begin with a copy of the remarks that we put in the conversation. That is no part of the reply. */
const COPIED_REMARKS = [
  'From "',
  'Today is ',
  'It is now ',
  'Read.',
  'This stopped you.',
  'The earlier conversation ',
  'Internal: ',
  'Participants know ',
  'The take-over ended ',
].map((start): Tags => [`[${start}`, ']'])

/**
 * Parts a streamed reply into text and reasoning. A tag counts only at the start of the reply, or the usual two at the
 * start of a line outside code, so that a reply can mention one. The AI SDK's middleware takes a tag anywhere.
 */
export class ReasoningTags {
  /** Whether the reply closed reasoning that it never opened, because the server's prompt had opened it. */
  beganInReasoning = false
  readonly #onText: (text: string) => void
  readonly #onThought: (text: string) => void
  #pending = ''
  #closing: string | undefined
  #isWaitingForClose: boolean
  #text = ''
  #isAtLineStart = true
  #isInCode = false

  /** With `mayBeginInReasoning`, nothing is text until the reasoning has closed or the reply has ended. */
  constructor(onText: (text: string) => void, onThought: (text: string) => void, mayBeginInReasoning: boolean) {
    this.#onText = onText
    this.#onThought = onThought
    this.#isWaitingForClose = mayBeginInReasoning
  }

  write(piece: string): void {
    this.#pending += piece
    if (this.#isWaitingForClose) {
      if (!this.#pending.includes(THINK[1], this.#pending.length - piece.length - THINK[1].length)) return
      this.#isWaitingForClose = false
      this.beganInReasoning = true
      this.#closing = THINK[1]
    }
    for (let goesOn = true; goesOn && this.#pending !== ''; )
      goesOn = this.#closing ? this.#readThought(this.#closing) : this.#readText()
  }

  end(): void {
    this.#isWaitingForClose = false
    this.write('')
    if (this.#closing) this.#onThought(this.#pending)
    else this.#giveText(this.#pending.length)
    this.#pending = ''
    this.beganInReasoning ||= /(?<!`)<\/think>/.test(this.#text) && !this.#text.includes(THINK[0])
  }

  /** Each of these gives false if it needs more of the reply. */
  #readThought(closing: string): boolean {
    const end = this.#pending.indexOf(closing)
    const sure = end < 0 ? Math.max(0, this.#pending.length - closing.length) : end
    if (sure > 0) this.#onThought(this.#pending.slice(0, sure))
    this.#pending = this.#pending.slice(end < 0 ? sure : end + closing.length)
    if (end >= 0) this.#closing = undefined
    return end >= 0
  }

  #readText(): boolean {
    if (this.#isAtLineStart) {
      const line = this.#pending.trimStart()
      const possible = this.#text === '' ? [...AT_THE_START, ...COPIED_REMARKS] : this.#isInCode ? [] : AT_A_LINE_START
      const tags = possible.find(([opening]) => line.startsWith(opening))
      if (tags) {
        this.#pending = line.slice(tags[0].length)
        this.#closing = tags[1]
        return true
      }
      if (FENCE.startsWith(line) || possible.some(([opening]) => opening.startsWith(line))) return false
      if (line.startsWith(FENCE)) this.#isInCode = !this.#isInCode
    }
    const lineStart = this.#isAtLineStart ? this.#pending.search(/\S/) : 0
    const lineEnd = this.#pending.indexOf('\n', lineStart)
    this.#isAtLineStart = lineEnd >= 0
    this.#giveText(lineEnd < 0 ? this.#pending.length : lineEnd + 1)
    return true
  }

  #giveText(length: number): void {
    const text = this.#pending.slice(0, length)
    this.#pending = this.#pending.slice(length)
    this.#text += text
    if (text !== '') this.#onText(text)
  }
}
