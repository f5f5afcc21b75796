// Loads the simulator with an edit to the product's source. The source on disk needs no hook for that, and only the
// edited module and those that import it are loaded anew, so one process can try many bugs.
import { globSync, readFileSync } from 'node:fs'
import { registerHooks, stripTypeScriptTypes } from 'node:module'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { PlantedBug } from './planted-bugs.ts'

type Simulator = typeof import('./simulate.ts') & typeof import('./story.ts')

const ROOT = resolve(import.meta.dirname, '../..')
const PRODUCT_URL = pathToFileURL(resolve(ROOT, 'src/')).href
/** The relative imports that are left once the types are gone. */
const IMPORTS = /(?:^(?:import|export) (?!type )[^'=;]*? from |import\()'(\.[^']+)'/gm

/** The text of each module, by its URL. */
const sources = new Map(
  globSync(['src/**/*.ts', 'test/{simulator,support}/**/*.ts'], { cwd: ROOT })
    .filter((path) => !path.endsWith('.test.ts'))
    .map((path) => [pathToFileURL(resolve(ROOT, path)).href, readFileSync(resolve(ROOT, path), 'utf8')]),
)
const importers = Map.groupBy(
  [...sources].flatMap(([url, source]) =>
    [...source.matchAll(IMPORTS)].map(([, path = '']) => ({ url, imported: new URL(path, url).href })),
  ),
  ({ imported }) => imported,
)
const compiled = new Map<string, string>()
/** For each bug that was planted, the source of the modules that are loaded anew. Their URLs end in its index. */
const plantings: Map<string, string>[] = []

function compile(source: string): string {
  const code = compiled.get(source) ?? stripTypeScriptTypes(source)
  compiled.set(source, code)
  return code
}

function partsOf(url: string): { plainUrl: string; suffix: string; planting?: Map<string, string> } {
  const [plainUrl = url, index] = url.split('?bug=')
  return { plainUrl, suffix: `?bug=${index}`, planting: plantings[Number(index)] }
}

registerHooks({
  resolve(specifier, context, nextResolve) {
    const { plainUrl, suffix, planting } = partsOf(context.parentURL ?? '')
    if (!planting || !specifier.startsWith('.')) return nextResolve(specifier, context)
    const url = new URL(specifier, plainUrl).href
    return { url: planting.has(url) ? url + suffix : url, shortCircuit: true }
  },
  load(url, context, nextLoad) {
    const { plainUrl, planting } = partsOf(url)
    const source = (planting ?? sources).get(plainUrl)
    if (source === undefined) return nextLoad(url, context)
    return { format: 'module', source: compile(source), shortCircuit: true }
  },
})

/** Throws unless the text to replace is in the product exactly once. */
function moduleWith({ replace }: PlantedBug): string {
  const urls = [...sources].flatMap(([url, source]) =>
    url.startsWith(`${PRODUCT_URL}/`) ? Array<string>(source.split(replace).length - 1).fill(url) : [],
  )
  if (urls[0] && urls.length === 1) return urls[0]
  const places = urls.map((url) => `src${url.slice(PRODUCT_URL.length)}`).join(', ') || 'nowhere'
  throw new Error(`${JSON.stringify(replace)} must be in src exactly once. It is in: ${places}. Plant the bug anew.`)
}

export async function simulatorWith(bug: PlantedBug): Promise<Simulator> {
  const editedUrl = moduleWith(bug)
  const planting = new Map([[editedUrl, (sources.get(editedUrl) as string).split(bug.replace).join(bug.by)]])
  // This goes on to the entries that it adds.
  for (const imported of planting.keys())
    for (const { url } of importers.get(imported) ?? [])
      if (!planting.has(url)) planting.set(url, sources.get(url) as string)
  const suffix = `?bug=${plantings.push(planting) - 1}`
  return { ...(await import(`./simulate.ts${suffix}`)), ...(await import('./story.ts')) }
}
