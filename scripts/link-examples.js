// An example is a package of its own, so in the checkout it needs a link to find `turnwise`.
import { mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'

const link = join(import.meta.dirname, '../examples/node_modules/turnwise')

mkdirSync(dirname(link), { recursive: true })
rmSync(link, { force: true })
symlinkSync('../..', link, 'junction')
