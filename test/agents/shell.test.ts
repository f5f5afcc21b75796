import { existsSync, realpathSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { shellTool } from '../../src/agents/tools/index.ts'
import { MAY_HAVE_TAKEN_EFFECT } from '../../src/core/actions/results.ts'
import { hasBubblewrap } from '../sandbox/support.ts'
import { tempDir } from '../support/runtime.ts'
import { ended, isAlive, pidIn, STUBBORN } from './processes.ts'
import { chatWith, SESSION } from './support.ts'

async function approvedIn(sandbox: false | undefined, command: string, estimateMinutes?: number) {
  const workdir = tempDir()
  writeFileSync(join(workdir, '.bashrc'), 'export API_KEY=secret')
  const chat = await chatWith({
    name: 'shell',
    tools: { shell: shellTool({ workdir, sandbox, env: { PATH: process.env.PATH, HOME: workdir, SSH_CLIENT: 'x' } }) },
    step: (step) => step.text && step.propose('shell', { command, estimateMinutes }),
  })
  await chat.send('go')
  const [action] = await chat.actions('awaiting_approval')
  await chat.runtime.approve(SESSION, action?.id ?? '')
  const result = async () => chat.reply().then(async () => (await chat.view()).actions[0])
  return { ...chat, workdir, result }
}

describe.each([undefined, false] as const)('the shell tool, with the sandbox %s', (sandbox) => {
  const approved = approvedIn.bind(null, sandbox)
  // The sandbox passes a signal on as an exit code.
  const byTerm = sandbox === false || !hasBubblewrap ? 'was ended by SIGTERM' : 'exited with code 143, as after SIGTERM'

  it('gives both streams in order, without colours, and has no input to wait for', async () => {
    const { result, workdir } = await approved("pwd -P; echo two >&2; cat; printf '\\033[31mthree\\033[0m'")
    expect(await result()).toMatchObject({ state: 'done', output: `${realpathSync(workdir)}\ntwo\nthree` })
  })

  it.each([
    ['exit 3', 'failed', 'The command exited with code 3.'],
    ['exit 129', 'failed', 'The command exited with code 129.'],
    ['kill -TERM $$', 'interrupted', `The command ${byTerm}. ${MAY_HAVE_TAKEN_EFFECT}`],
    [
      "exec 2>/dev/null; sh -c 'kill -KILL $$'; exit $?",
      'interrupted',
      `The command exited with code 137, as after SIGKILL. ${MAY_HAVE_TAKEN_EFFECT}`,
    ],
  ])('keeps the output of %s, which is %s', async (command, state, reason) => {
    expect(await (await approved(`echo why; ${command}`)).result()).toMatchObject({ state, reason, output: 'why\n' })
  })

  it('reads no .bashrc, which would bring secrets back', async () => {
    expect(await (await approved('echo "key: $API_KEY"')).result()).toMatchObject({ output: 'key: \n' })
  })

  it('keeps the head and the tail of a flood', async () => {
    const action = await (await approved('seq 1000000')).result()
    expect(action?.output).toMatch(/^1\n2\n.*\[… 6858896 characters left out …\].*\n1000000\n$/s)
  })

  it('ends a grandchild that ignores TERM when it is stopped', async () => {
    const chat = await approved(`${STUBBORN} & wait`)
    const pid = await pidIn(chat.workdir)
    await chat.send('stop')
    await ended(pid)
    expect(await chat.states()).toEqual(['interrupted'])
    expect(existsSync(join(chat.workdir, 'late'))).toBe(false)
  })

  it('gives a command the time to clean up, and reaches one in a group of its own', async () => {
    const ownGroup = process.platform === 'linux' && existsSync('/usr/bin/pkill') ? 'set -m;' : ''
    const chat = await approved(
      `${ownGroup} sh -c 'trap "touch clean; exit" TERM; echo $$ > pid; sleep 60 & wait' & wait`,
    )
    const pid = await pidIn(chat.workdir)
    await chat.runtime.stop(SESSION)
    await ended(pid)
    expect(existsSync(join(chat.workdir, 'clean'))).toBe(true)
  })

  it('ends what a command leaves in the background', async () => {
    const chat = await approved('sleep 60 & echo $! > pid')
    expect(await chat.result()).toMatchObject({ state: 'done' })
    await ended(await pidIn(chat.workdir))
  })

  it('ends a command at its time limit, which a long estimate raises', async () => {
    const chat = await approved('echo $$ > pid; sleep 60', 5)
    const pid = await pidIn(chat.workdir)
    await chat.clock.advance('14m')
    expect(isAlive(pid)).toBe(true)
    await chat.clock.advance('1m')
    await ended(pid)
    expect(await chat.result()).toMatchObject({ state: 'interrupted', reason: expect.stringContaining('15m') })
  })
})
