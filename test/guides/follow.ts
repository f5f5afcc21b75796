import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { delimiter, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { fromMarkdown } from 'mdast-util-from-markdown'
import { createClient } from '../../src/client/index.ts'
import { tempDir } from '../support/runtime.ts'
import { installTurnwise, linkPackages, manifestOf, ROOT } from './install.ts'
import { openTerminal, type Terminal } from './terminal.ts'

/** With a file from `npm pack` here, npm and npx are the real ones, and no wait is cut short. */
export const TARBALL = process.env.GUIDES_TARBALL

export const PAGE_TARBALL = `/path/to/turnwise-${manifestOf(ROOT).version}.tgz`
const PAGE_PORT = '4747'
const KEYS = ['C-c', 'C-d', 'C-u', 'Enter', 'Escape']

/**
 * A fenced block of a page. An `sh` block is run, and a `text` block is what the terminal then shows, in which lines
 * that start with `›` or `❯` are typed. Any other block is a file, whose first line is a comment with its name.
 * The rest are words after the fence's language, such as `terminal=server`, which readers don't see.
 */
interface Block {
  lang: string
  text: string
  /** The terminal for this block and the next ones. A new one opens in the project's folder. */
  terminal?: string
  /** What the prose before the block has the reader do: keys or the names of `deeds`, with commas between. */
  after?: string
  /** With `working`, its messages are typed without waiting for the agent to rest. */
  while?: string
  /** The one of `apps` in which this exchange takes place. */
  in?: string
}

export interface Reader {
  env?: NodeJS.ProcessEnv
  /** What the reader puts in for a placeholder, and the addresses of mocks. It gets each file and command. */
  adapt?(text: string): string
  deeds?: Record<string, (desk: Desk) => unknown>
  apps?: Record<string, (lines: string[]) => Promise<void>>
}

export function blocksOf(page: string): Block[] {
  return fromMarkdown(readFileSync(join(ROOT, page), 'utf8')).children.flatMap((node) => {
    if (node.type !== 'code') return []
    const words = node.meta?.split(' ').map((word) => word.split('=')) ?? []
    return { lang: node.lang, text: node.value, ...Object.fromEntries(words) }
  })
}

async function freePort(): Promise<string> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return String(port)
}

/** All that the real `npx` adds here is the time that it takes to start. */
function quickNpx(): string {
  const dir = tempDir()
  writeFileSync(join(dir, 'npx'), '#!/bin/sh\nname=$1; shift; exec node "node_modules/.bin/$name" "$@"\n', {
    mode: 0o755,
  })
  return dir
}

async function install(dir: string, names: string[]): Promise<void> {
  const packages = names.filter((name) => name !== PAGE_TARBALL)
  const hasTurnwise = packages.length < names.length
  if (TARBALL) {
    await promisify(execFile)('npm', ['install', ...packages, ...(hasTurnwise ? [TARBALL] : [])], { cwd: dir })
    return
  }
  linkPackages(dir, packages)
  if (hasTurnwise) installTurnwise(dir)
}

/** A reader's empty folder and terminals. */
export class Desk {
  readonly #reader: Reader
  readonly #port: string
  readonly #env: NodeJS.ProcessEnv
  readonly #terminals = new Map<string, Terminal>()
  #current = 'first'
  /** Where the reader last gave a command. */
  dir = tempDir()

  constructor(reader: Reader, port: string) {
    this.#reader = reader
    this.#port = port
    const programs = [TARBALL ? '' : quickNpx(), dirname(process.execPath), reader.env?.PATH, process.env.PATH]
    this.#env = { HOME: process.env.HOME, ...reader.env, PATH: programs.filter(Boolean).join(delimiter) }
  }

  read = (path: string) => readFileSync(join(this.dir, path), 'utf8')

  /** The running server, as the console that is signed in with its link calls it. */
  client = () => createClient({ url: `http://127.0.0.1:${this.#port}`, token: this.read('.turnwise/token').trim() })

  async terminal(): Promise<Terminal> {
    const terminal = this.#terminals.get(this.#current) ?? (await openTerminal(this.dir, this.#env))
    this.#terminals.set(this.#current, terminal)
    return terminal
  }

  async take(block: Block): Promise<void> {
    this.#current = block.terminal ?? this.#current
    const terminal = await this.terminal()
    for (const deed of block.after?.split(',') ?? [])
      await (KEYS.includes(deed) ? terminal.press(deed) : named(this.#reader.deeds, deed)(this))

    const text = block.text.replaceAll(PAGE_PORT, this.#port)
    if (block.in) await named(this.#reader.apps, block.in)(text.split('\n'))
    else if (block.lang === 'text') await converse(terminal, text, block.while === 'working')
    else if (block.lang === 'sh') await this.#run(terminal, this.#adapted(text))
    else this.#save(this.#adapted(text))
  }

  #adapted = (text: string) => this.#reader.adapt?.(text) ?? text

  #save(text: string): void {
    const [, name] = /^(?:\/\/|#) (\S+)\n/.exec(text) ?? []
    if (!name) throw new Error(`This block does not start with a file's name:\n${text}`)
    const port = name === 'turnwise.yaml' ? `server: { port: ${this.#port} }\n` : ''
    writeFileSync(join(this.dir, name), `${text}\n${port}`)
  }

  async #run(terminal: Terminal, text: string): Promise<void> {
    for (const command of text.replaceAll('\\\n', '').split('\n')) {
      this.dir = await terminal.folder()
      if (command.startsWith('npm install ')) await install(this.dir, command.split(' ').slice(2))
      else await terminal.run(command)
    }
  }
}

function named<Value>(values: Record<string, Value> | undefined, name: string): Value {
  const value = values?.[name]
  if (!value) throw new Error(`The page names "${name}", which its test does not have.`)
  return value
}

/** Types each burst of messages or control, and waits for the lines below it. */
async function converse(terminal: Terminal, screen: string, isWorking: boolean): Promise<void> {
  for (const part of screen.split(/^(?=❯ )|(?<!^› .*\n)^(?=› )/m)) {
    const lines = part.split('\n')
    const messages = lines.filter((line) => line.startsWith('› '))
    if (messages.length > 0) {
      if (!isWorking) await terminal.rests()
      await terminal.say(...messages)
      // On an empty line, Enter closes the batch at once.
      if (!TARBALL) await terminal.press('Enter')
      // What became of a message is shown straight after its number.
      const fate = messages.at(-1)?.replace(/.* {2}#\d+/, '') ?? ''
      await terminal.sees(fate, ...lines.slice(messages.length))
    } else if (part.startsWith('❯ ')) {
      await terminal.control(lines[0].slice('❯ '.length))
      await terminal.sees(...lines.slice(1))
    } else await terminal.sees(...lines)
  }
}

/** Does what the blocks say, in an empty folder outside the checkout, and fails at the first line that isn't shown. */
export async function follow(blocks: Block[], reader: Reader = {}): Promise<Desk> {
  const desk = new Desk(reader, await freePort())
  for (const block of blocks) await desk.take(block)
  return desk
}
