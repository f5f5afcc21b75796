import { unreachableModelNotice } from '../../agents/acp/launch.ts'
import { checkChannels } from '../../channels/doctor.ts'
import { type AgentFlags, sandboxOf, withFlags } from '../agents.ts'
import { type LoadedConfig, loadConfig } from '../config-file.ts'
import { DataFolder } from '../data-folder.ts'
import { keepServerKeys, openStoreNotice } from '../server-keys.ts'
import { storeAddress } from '../stores.ts'
import { pad, plural, wrap } from '../terminal/layout.ts'
import { jsonLine, printable } from '../terminal/printable.ts'
import { styleFor } from '../terminal/style.ts'
import { checkChosenAgent, checkModel } from './agent.ts'
import { checkCalendars } from './calendars.ts'
import { check, type Diagnosis, failed, ok, warning } from './finding.ts'
import { checkSandbox } from './sandbox.ts'
import { checkServer } from './server.ts'
import { checkFolder, checkStore } from './store.ts'
import { checkToken, findToken, type OwnToken } from './token.ts'

const SUBJECT_COLUMNS = 13

export interface DoctorOptions extends AgentFlags {
  config?: string
  data: string
  store?: string
  json?: boolean
}

/** Prints the findings, and gives the exit code. */
export async function doctor(options: DoctorOptions): Promise<number> {
  const findings = await examine(options, process.env)
  process.stdout.write(options.json ? jsonLine(findings) : report(findings))
  return findings.some(({ state }) => state === 'failed') ? 1 : 0
}

async function examine(options: DoctorOptions, env: NodeJS.ProcessEnv): Promise<Diagnosis[]> {
  const data = new DataFolder(options.data)
  const token = findToken(data, options.store, env)
  let loaded: LoadedConfig | undefined
  const groups = await Promise.all([
    // On an older Node, no command gets this far.
    check('Node', () => ok(process.versions.node)),
    check('Config', () => {
      loaded = loadConfig(options.config)
      return ok(`${loaded.file ?? 'No file, so the defaults'}, in the time zone ${loaded.config.timeZone}.`)
    }),
    check('Data folder', () => checkFolder(data.dir)),
    check('Token', async () => checkToken(await token, data)),
    check('Store', () => checkStore(storeAddress(options.store, data))),
    ...(loaded
      ? configuredChecks(options, data, loaded, env, token)
      : [check('The rest', () => warning('Not checked until the config is mended.'))]),
  ])
  return groups.flat()
}

function configuredChecks(
  flags: DoctorOptions,
  data: DataFolder,
  loaded: LoadedConfig,
  env: NodeJS.ProcessEnv,
  token: Promise<OwnToken | undefined>,
): Promise<Diagnosis[]>[] {
  const { config } = loaded
  return [
    check('Server', async () => checkServer(data, config, await token)),
    // It comes before the agent, whose MCP servers must not reach the keys here either.
    check('Sandbox', () => {
      const [address, sandbox] = [storeAddress(flags.store, data), sandboxOf(withFlags(config, flags))]
      keepServerKeys(address, loaded, { hidden: [data.dir] })
      const isCodingAgent = (flags.agent ?? config.agent) === 'acp'
      const modelNotice = isCodingAgent ? unreachableModelNotice('The coding agent', sandbox) : undefined
      return checkSandbox(sandbox, [openStoreNotice(address, sandbox), modelNotice])
    }),
    check('Agent', () => checkChosenAgent(flags, config, env)),
    check('Model', () => checkModel(flags, config, env)),
    check('Channel', async () =>
      (await checkChannels(config)).map(({ name, ok: works, detail }) => (works ? ok : failed)(`${name}: ${detail}`)),
    ),
    check('Calendar', () => checkCalendars(config)),
  ]
}

function report(findings: readonly Diagnosis[]): string {
  const style = styleFor(process.stdout)
  const marks = { ok: style.green('✓'), warning: style.yellow('!'), failed: style.red('✗') }
  const width = process.stdout.columns || Number.POSITIVE_INFINITY
  const rows = findings.flatMap(({ subject, state, message }) =>
    wrap(printable(message), width, `${marks[state]} ${pad(subject, SUBJECT_COLUMNS)}`),
  )
  const count = (state: Diagnosis['state']): number => findings.filter((finding) => finding.state === state).length
  const warnings = count('warning') > 0 ? `, ${plural(count('warning'), 'warning')}` : ''
  const verdict = count('failed') > 0 ? `${plural(count('failed'), 'thing')} to fix` : 'Nothing to fix'
  return `${rows.join('\n')}\n\n${verdict}${warnings}.\n`
}
