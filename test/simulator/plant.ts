// Preloaded with `node --import`. It edits a module as Node loads it, so the source on disk needs no hook.
import { registerHooks } from 'node:module'
import { PLANTED_BUGS, type PlantedBug } from './planted-bugs.ts'

const bugs: Record<string, PlantedBug> = PLANTED_BUGS
const bug = bugs[process.env.PLANTED_BUG ?? '']
if (!bug) throw new Error(`Set PLANTED_BUG to one of:\n${Object.keys(bugs).join('\n')}`)

registerHooks({
  load(url, context, nextLoad) {
    const loaded = nextLoad(url, context)
    if (!url.endsWith(`/${bug.file}`)) return loaded
    const source = String(loaded.source)
    if (!source.includes(bug.replace))
      throw new Error(`${bug.file} no longer has "${bug.replace}". Plant the bug anew.`)
    return { ...loaded, source: source.replace(bug.replace, bug.by) }
  },
})
