import { resolve } from 'node:path'
import { defineConfig } from 'vite'

const fromRoot = (path: string): string => resolve(import.meta.dirname, '..', path)

export default defineConfig({
  // Relative addresses let the server be mounted under any path.
  base: './',
  resolve: {
    alias: { 'turnwise/client': fromRoot('src/client/index.ts'), 'turnwise/react': fromRoot('src/react/index.ts') },
  },
  build: {
    outDir: fromRoot('dist/console'),
    emptyOutDir: true,
    license: { fileName: 'LICENSES.md' },
    // The first versions that have `light-dark()`.
    target: ['chrome123', 'firefox120', 'safari17.5'],
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
    // The icons say "use client", which means nothing without a server renderer.
    rolldownOptions: { onwarn: (warning, warn) => warning.code === 'MODULE_LEVEL_DIRECTIVE' || warn(warning) },
  },
})
