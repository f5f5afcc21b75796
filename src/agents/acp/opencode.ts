import { once } from 'node:events'
import { basename } from 'node:path'
import { text } from 'node:stream/consumers'
import { z } from 'zod'
import { spawnGroup } from '../tools/process-group.ts'
import { encloseLaunch, type Launch } from './launch.ts'

// opencode asks about nothing by default. `OPENCODE_PERMISSION` is laid over its config, and the last rule that
// matches wins, so its own rules are read first: a plain "ask" would lift what its user has denied.

const PROGRAM = /^opencode(?:-ai)?(?:@.*)?$/

const configShape = z.object({
  permission: z.record(z.string(), z.union([z.string(), z.record(z.string(), z.string())])).default({}),
})
type Permissions = z.output<typeof configShape>['permission']

/** The launch, so changed that opencode asks before each command and edit. That of another agent stays as it is. */
export async function withOpencodeAsking(launch: Launch, limitMs: number): Promise<Launch> {
  const before = launch.args.slice(0, launch.args.indexOf('acp'))
  if (!launch.args.includes('acp') || ![launch.name, ...before].some((word) => PROGRAM.test(basename(word))))
    return launch
  const own = await ownPermissions({ ...launch, args: [...before, 'debug', 'config'] }, limitMs)
  // It never passes a subagent's requests on to us, so a subagent would wait for ever.
  const wanted = { bash: askingRules(own, 'bash'), edit: askingRules(own, 'edit'), task: 'deny' }
  // A key that is there already would keep its place, so one that ends in a wildcard stands in for it.
  const asking = Object.entries(wanted).map(([tool, rules]) => [tool in own ? `${tool.slice(0, -1)}?` : tool, rules])
  const permission = JSON.stringify({ ...own, ...Object.fromEntries(asking) })
  return { ...launch, env: { ...launch.env, OPENCODE_PERMISSION: permission } }
}

/** None if it cannot say. */
async function ownPermissions(launch: Launch, limitMs: number): Promise<Permissions> {
  const { child, end } = spawnGroup(await encloseLaunch(launch, true))
  const timer = setTimeout(end, limitMs)
  try {
    child.stdin.on('error', () => {}).end()
    child.stderr.resume()
    const [output] = await Promise.all([text(child.stdout), once(child, 'exit')])
    return configShape.parse(JSON.parse(output.slice(output.search(/^\{/m)))).permission
  } catch {
    return {}
  } finally {
    clearTimeout(timer)
  }
}

/** The rules that bear on a tool, in their order, with "ask" for each "allow". */
function askingRules(own: Permissions, tool: string): Permissions[string] {
  const rules = new Map([['*', 'ask']])
  for (const [key, given] of Object.entries(own)) {
    if (!matches(key, tool)) continue
    for (const [pattern, action] of Object.entries(typeof given === 'string' ? { '*': given } : given)) {
      if (pattern === '*') rules.clear()
      rules.delete(pattern)
      rules.set(pattern, action === 'deny' ? 'deny' : 'ask')
    }
  }
  return [...rules.values()].includes('deny') ? Object.fromEntries(rules) : 'ask'
}

function matches(wildcard: string, name: string): boolean {
  const source = wildcard
    .replace(/[^\w*?]/g, '\\$&')
    .replaceAll('*', '.*')
    .replaceAll('?', '.')
  return new RegExp(`^${source}$`).test(name)
}
