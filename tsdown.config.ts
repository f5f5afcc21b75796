import { defineConfig } from 'tsdown'
import { ENTRIES } from './scripts/entries.ts'

export default defineConfig({
  entry: { ...ENTRIES, bin: 'src/cli/bin.ts' },
  platform: 'node',
  fixedExtension: false,
  dts: true,
  // The console is built into the same folder.
  clean: ['dist/*', '!dist/console'],
  logLevel: 'warn',
})
