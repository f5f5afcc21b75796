import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { runCommand } from '../../agents/tools/run-command.ts'
import type { SandboxDetails } from '../../config/sandbox.ts'
import { Sandbox } from '../../sandbox/sandbox.ts'
import { type DiagnosisResult, failed, ok, warning } from './finding.ts'

const TRIAL_MS = 30_000
const OFF = 'It is turned off, so a command can read the token and approve its own actions. Remove "sandbox: false".'

/** `notices` are what the server would show as problems. */
export async function checkSandbox(sandbox: Sandbox, notices: (string | undefined)[]): Promise<DiagnosisResult[]> {
  const { setting, fault } = sandbox
  if (setting === false) return [warning(OFF)]
  const warnings = [sandbox.setAsideNotice, ...notices].flatMap((notice) => (notice ? [warning(notice)] : []))
  if (fault) return [(setting.confine ? failed : warning)(fault), ...warnings]
  return [await tryCommand(setting), ...warnings]
}

/** Only a real command shows that the system lets this setting work. */
async function tryCommand(setting: SandboxDetails): Promise<DiagnosisResult> {
  const dir = mkdtempSync(join(tmpdir(), 'turnwise-doctor-'))
  try {
    mkdirSync(join(dir, 'work'))
    writeFileSync(join(dir, 'key'), 'key')
    const sandbox = new Sandbox(join(dir, 'work'), { ...setting, writable: [], hidden: [join(dir, 'key')] })
    const options = { sandbox, signal: AbortSignal.timeout(TRIAL_MS), mostChars: 1000, onOutput() {} }
    const command = '{ touch here && echo here; cat ../key; touch ../there && echo there; } 2>/dev/null'
    const { output } = await runCommand(command, options)
    if (output !== (setting.confine ? 'here\n' : 'here\nthere\n'))
      return failed(`A trial command did not do as it should. It printed ${JSON.stringify(output)}.`)
    if (!setting.confine)
      return ok('Commands cannot reach the server\'s keys. "sandbox: true" would confine them further.')
    const count = setting.hosts.length
    return ok(`Commands are confined, and reach ${count === 0 ? 'no host' : 'only the hosts that are listed'}.`)
  } finally {
    rmSync(dir, { recursive: true, force: true })
  }
}
