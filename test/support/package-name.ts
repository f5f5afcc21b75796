import { registerHooks } from 'node:module'
import { ENTRIES } from '../../scripts/entries.ts'

// The console and the examples import the package by its name, as users do. In a test that means the source, and not a
// second copy of each module in `dist`.

const sources = new Map(
  Object.entries(ENTRIES).map(([name, source]) => [
    name === 'index' ? 'turnwise' : `turnwise/${name}`,
    new URL(`../../${source}`, import.meta.url).href,
  ]),
)

registerHooks({ resolve: (specifier, context, next) => next(sources.get(specifier) ?? specifier, context) })
