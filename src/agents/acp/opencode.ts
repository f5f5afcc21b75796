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
type Rule = [pattern: string, action: string]

const ASKING_TOOLS = ['bash', 'edit', 'read', 'grep']
/** opencode's own, which `debug config` does not print. */
const DEFAULT_READ_RULES = Object.entries({ '*.env': 'ask', '*.env.*': 'ask', '*.env.example': 'allow' })

/** The launch, so changed that opencode asks before each command, edit and read. That of another agent stays as it is. */
export async function withOpencodeAsking(launch: Launch, limitMs: number): Promise<Launch> {
  const before = launch.args.slice(0, launch.args.indexOf('acp'))
  if (!launch.args.includes('acp') || ![launch.name, ...before].some((word) => PROGRAM.test(basename(word))))
    return launch
  const own = await ownPermissions({ ...launch, args: [...before, 'debug', 'config'] }, limitMs)
  // It never passes a subagent's requests on to us, so a subagent would wait for ever.
  const wanted = { ...Object.fromEntries(ASKING_TOOLS.map((tool) => [tool, askingRules(own, tool)])), task: 'deny' }
  // A key that is there already would keep its place, so one that ends in a wildcard stands in for it.
  const asking = Object.entries(wanted).map(([tool, rules]) => [tool in own ? `${tool.slice(0, -1)}?` : tool, rules])
  const permission = JSON.stringify({ ...own, ...Object.fromEntries(asking) })
  return {
    ...launch,
    env: { ...launch.env, OPENCODE_PERMISSION: permission },
    asksOnlyForRules(kind, paths) {
      if (kind === 'search')
        return !['grep', 'glob'].some((tool) => rulesFor(own, tool).some(([, does]) => does === 'ask'))
      const rules = [...DEFAULT_READ_RULES, ...rulesFor(own, 'read')]
      return kind === 'read' && paths.length > 0 && !paths.some((path) => asksAbout(path, rules))
    },
  }
}

/** Its patterns start at a repository's root that we don't know, so every tail of the path is tried. */
function asksAbout(path: string, rules: readonly Rule[]): boolean {
  const tails = path.split('/').map((_, index, names) => names.slice(index).join('/'))
  return rules.findLast(([pattern]) => tails.some((tail) => matches(pattern, tail)))?.[1] === 'ask'
}

/** The rules that bear on a tool, in their order. */
const rulesFor = (own: Permissions, tool: string): Rule[] =>
  Object.entries(own).flatMap(([key, given]) =>
    matches(key, tool) ? Object.entries(typeof given === 'string' ? { '*': given } : given) : [],
  )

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

/** A tool's rules, with "ask" for each "allow". */
function askingRules(own: Permissions, tool: string): Permissions[string] {
  const rules = new Map([['*', 'ask']])
  for (const [pattern, action] of rulesFor(own, tool)) {
    if (pattern === '*') rules.clear()
    rules.delete(pattern)
    rules.set(pattern, action === 'deny' ? 'deny' : 'ask')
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
