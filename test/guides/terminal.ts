import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { onTestFinished, vi } from 'vitest'
import { tempDir } from '../support/runtime.ts'

const PATIENT = { timeout: 90_000, interval: 150 }
const CODE = /(?<=\/(?:approve|reject|allow-like|allow-sandbox) )\d{4}/g

const flat = (text: string) => text.replace(/\s+/g, ' ').trim()

/** An approval's code and an action's duration differ from run to run. */
const comparable = (text: string) => flat(text.replace(CODE, 'CODE').replace(/(?<= {2})\d+s\b/g, 'TIME'))

/** The first of the lines that the text lacks, if it is read in order. `…` in a line stands for any text. */
export function firstMissing(text: string, lines: string[]): string | undefined {
  let rest = comparable(text)
  for (const line of lines) {
    for (const piece of line.split('…').map(comparable)) {
      const at = rest.indexOf(piece)
      if (at < 0) return line
      rest = rest.slice(at + piece.length)
    }
  }
  return undefined
}

export type Terminal = Awaited<ReturnType<typeof openTerminal>>

/** A shell in a real terminal, on a tmux server of its own. Its prompt counts the commands. */
export async function openTerminal(dir: string, env: NodeJS.ProcessEnv) {
  const options = { cwd: dir, env: { ...env, LANG: 'C.UTF-8', TMUX_TMPDIR: tempDir() } }
  const tmux = async (...words: string[]) =>
    (await promisify(execFile)('tmux', ['-L', 'guide', '-u', '-f', '/dev/null', ...words], options)).stdout
  await tmux('new-session', '-d', '-x', '100', '-y', '40', 'env', 'PS1=[\\#]$ ', 'HISTFILE=', 'bash', '--norc')
  onTestFinished(async () => void (await tmux('kill-server')))

  let commands = 0
  /** The latest command or message, above which nothing counts as an answer. */
  let cue = ''
  const screen = () => tmux('capture-pane', '-p', '-J', '-S', '-')
  const press = (key: string) => tmux('send-keys', key)
  const enter = (text: string) => tmux('send-keys', '-l', '--', text).then(() => press('Enter'))

  async function until(lacking: (shown: string) => string | undefined) {
    await vi.waitFor(async () => {
      const shown = await screen()
      const lack = lacking(shown)
      if (lack) throw new Error(`Waited in vain for:\n${lack}\n\nThe terminal shows:\n${shown.trimEnd()}`)
    }, PATIENT)
  }
  const prompt = () => `[${commands + 1}]$`
  const untilPrompt = () => until((shown) => firstMissing(shown, [prompt()]))
  const sees = (...lines: string[]) => until((shown) => firstMissing(shown, [cue, ...lines]))

  return {
    screen,
    press,
    sees,
    async folder() {
      await untilPrompt()
      return (await tmux('display-message', '-p', '#{pane_current_path}')).trim()
    },
    async run(command: string) {
      await untilPrompt()
      cue = prompt()
      commands++
      await enter(command)
    },
    /** Waits until a chat has its composer, and its agent is not at work. */
    rests: () => until((shown) => (/❯[^\n]*\n● (?!Reconnecting)[^\n]*\s*$/.test(shown) ? undefined : 'a chat at rest')),
    /** Types messages in a chat, each given as the chat will show it: `› text  #1`. */
    async say(...shownAs: string[]) {
      for (const line of shownAs) await enter(line.slice('› '.length).replace(/ {2}#\d+.*/, ''))
      const receipts = shownAs.map((line) => line.replace(/(?<= {2}#\d+).*/, ''))
      await sees(...receipts)
      cue = receipts.at(-1) ?? cue
    },
    /** Types a control in a chat, with the latest approval's code in place of the one that it has. */
    async control(line: string) {
      const code = (await screen()).match(CODE)?.at(-1)
      await enter(line.replace(CODE, code ?? '$&'))
    },
  }
}
