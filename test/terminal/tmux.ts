import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { promisify } from 'node:util'
import { expect, onTestFinished } from 'vitest'
import { tempDir } from '../support/runtime.ts'
import { BIN, cleanEnv } from '../support/server.ts'

/** `turnwise chat` in a real terminal, on a tmux server of its own. A shell then shows how it left the terminal. */
export const openChat = (args: string[], env: NodeJS.ProcessEnv = {}) => openTerminal(['chat', ...args], '❯', env)

/** Any command in such a terminal, once it has printed its prompt. */
export async function openTerminal(args: string[], prompt: string, env: NodeJS.ProcessEnv = {}) {
  const dir = tempDir()
  const socket = ['-L', `turnwise-${randomUUID().slice(0, 8)}`, '-u', '-f', '/dev/null']
  const options = { cwd: dir, env: cleanEnv({ LANG: 'C.UTF-8', TMUX_TMPDIR: dir, ...env }) }
  const tmux = async (...words: string[]) => (await promisify(execFile)('tmux', [...socket, ...words], options)).stdout
  const script = '"$@"; echo "exit $? $(stty -a | grep -o -- "-\\?icanon")"; exec sleep 120'
  const command = ['sh', '-c', script, 'sh', process.execPath, BIN, ...args]
  await tmux('new-session', '-d', '-x', '80', '-y', '24', ...command)
  onTestFinished(async () => void (await tmux('kill-server')))

  const screen = (...flags: string[]) => tmux('capture-pane', '-p', '-S', '-', ...flags)
  const sees = (text: string | RegExp) => expect.poll(() => screen(), { interval: 100, timeout: 90_000 }).toMatch(text)
  const press = (...keys: string[]) => tmux('send-keys', ...keys)
  const type = (text: string) => press('-l', text)
  await sees(prompt)
  return {
    tmux,
    screen,
    sees,
    press,
    type,
    enter: (text: string) => type(text).then(() => press('Enter')),
    paste: (text: string) => tmux('set-buffer', text).then(() => tmux('paste-buffer', '-p')),
  }
}
