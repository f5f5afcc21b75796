#!/usr/bin/env node
import { unsupportedNode } from '../node-version.ts'

// Nothing else is imported before this check: on an older Node, other modules fail without saying why.
const problem = unsupportedNode()
if (problem) {
  console.error(problem)
  process.exit(1)
}

// Later starts then skip most compiling.
const { enableCompileCache } = await import('node:module')
enableCompileCache()

const { run } = await import('./program.ts')
await run(process.argv)
