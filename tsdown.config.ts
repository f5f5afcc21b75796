import { licensePlugin } from 'rolldown-license-plugin'
import { defineConfig } from 'tsdown'
import { ENTRIES } from './scripts/entries.ts'

/** Bundling a package means shipping its licence, and only these ask for nothing more. */
const PERMISSIVE = /^(?:MIT|ISC|BSD-[23]-Clause|Apache-2\.0)$/

/*
 * What the source imports from `devDependencies` is bundled, which keeps the install small and the start quick.
 * A package belongs in `dependencies` only if it
 * - is native (better-sqlite3), or is loaded by `require` (unbash),
 * - is shared with the user's own code, or named in our types (zod, Standard Schema, OpenTelemetry's API), or
 * - faces the network, so that users can take its fixes without waiting for ours (Hono and its parts).
 */
export default defineConfig({
  entry: { ...ENTRIES, bin: 'src/cli/bin.ts' },
  platform: 'node',
  fixedExtension: false,
  // A bundled CommonJS package may read `__filename`.
  shims: true,
  dts: true,
  // Otherwise our types keep a bare import of an optional peer, even where they name nothing of it.
  treeshake: { moduleSideEffects: 'no-external' },
  deps: { onlyBundle: false },
  plugins: [
    licensePlugin({
      allow: ({ license, licenseText }) => PERMISSIVE.test(license) && licenseText !== '',
      failOnViolation: true,
      failOnUnlicensed: true,
      done(packages, context) {
        const notices = packages.map(
          ({ name, version, license, licenseText }) => `## ${name} ${version} (${license})\n\n${licenseText.trim()}\n`,
        )
        const source = ['# Licences of the bundled packages\n', ...notices].join('\n')
        context.emitFile({ type: 'asset', fileName: 'LICENSES.md', source })
      },
    }),
  ],
  // The console is built into the same folder.
  clean: ['dist/*', '!dist/console'],
  logLevel: 'warn',
})
