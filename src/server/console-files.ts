import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { getMimeType } from 'hono/utils/mime'
import { refuse } from '../core/errors.ts'

/** Whatever a message holds, the page can load nothing from another host and run no script but its own. */
const POLICY =
  "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

/** No dot starts a part, so no path leaves the folder. */
const SAFE_PATH = /^(?:\/\w[\w.-]*)+$/

/** The folder of the console that comes with this package, whether it runs built or as source. */
export function findConsole(): string {
  let dir = import.meta.dirname
  while (!existsSync(join(dir, 'package.json')) && dirname(dir) !== dir) dir = dirname(dir)
  return join(dir, 'dist', 'console')
}

export async function serveConsoleFile(dir: string, path: string): Promise<Response> {
  const file = path === '/' ? '/index.html' : path
  const content = SAFE_PATH.test(file) ? await readFile(join(dir, file)).catch(() => undefined) : undefined
  if (!content)
    refuse(
      'not_found',
      path === '/' ? 'The console has not been built. Run "npm run build".' : 'There is nothing at this address.',
    )
  return new Response(content, {
    headers: {
      'content-type': getMimeType(file) ?? 'application/octet-stream',
      // The names of assets change with their content.
      'cache-control': file.startsWith('/assets/') ? 'public, max-age=31536000, immutable' : 'no-cache',
      'content-security-policy': POLICY,
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
    },
  })
}
