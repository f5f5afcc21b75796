import { TurnwiseError } from '../../../src/index.ts'
import { act } from './inputs.ts'
import { readSetup, type Setup } from './setup.ts'
import { Stage } from './stage.ts'

/** After a conversation's last line. It is longer than any time limit, so what a transcript doesn't show never happens. */
const EPILOGUE = '24h'

/** The file with each indented line replaced by what happens now. */
export async function playFile(text: string): Promise<string> {
  const conversations = text.split(/^(?==== )/m).map((part) => part.trimEnd().split('\n'))
  const preamble = text.startsWith('=== ') ? [] : (conversations.shift() ?? [])
  const played = preamble.length > 0 ? [preamble] : []
  for (const lines of conversations) {
    const script = lines.filter((line) => !line.startsWith(' '))
    played.push(await play(readSetup([...preamble, ...script]), script))
  }
  return `${played.map((lines) => lines.join('\n')).join('\n\n')}\n`
}

async function play(setup: Setup, script: string[]): Promise<string[]> {
  const stage = new Stage(setup)
  await stage.open()
  for (const line of script) {
    const [, wait, input] = /^\+(\S+) +(.+)$/.exec(line) ?? []
    if (wait) await stage.clock.advance(wait)
    stage.echo(line)
    if (!input) continue
    await act(stage, input).catch((error) => {
      if (!(error instanceof TurnwiseError)) throw new Error(`Cannot play "${line}"`, { cause: error })
      stage.print(`refused (${error.code}): ${error.message}`)
    })
    await stage.clock.settle()
  }
  await stage.clock.advance(EPILOGUE)
  stage.kill()
  return stage.lines
}
