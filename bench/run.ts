// Runs every benchmark in this folder, or those that are named, one after another.
import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { availableParallelism, cpus, totalmem } from 'node:os'
import { join } from 'node:path'

const all = readdirSync(import.meta.dirname).flatMap((file) =>
  file.endsWith('.ts') && file !== 'run.ts' ? [file.slice(0, -3)] : [],
)
const named = process.argv.slice(2)
const unknown = named.find((name) => !all.includes(name))
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${all.join(', ')}.`)
  process.exit(1)
}

console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`,
)
for (const name of named.length > 0 ? named : all) {
  console.log(`\n## ${name}`)
  if (spawnSync(process.execPath, [join(import.meta.dirname, `${name}.ts`)], { stdio: 'inherit' }).status !== 0)
    process.exitCode = 1
}
