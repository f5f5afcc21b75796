import { existsSync, globSync } from 'node:fs'
import { delimiter, join } from 'node:path'

function onPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter)
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync)
}

/** Programs that some suites need. Such a suite is skipped where its program is missing, and `npm test` names it. */
export const programs = {
  // The headless shell is the same engine without the browser's own windows, and opens a page at a third of the cost.
  chromium: process.env.CHROMIUM ?? onPath('chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'),
  firefox: process.env.FIREFOX ?? onPath('firefox-esr', 'firefox'),
  initdb: onPath('initdb') ?? globSync('/usr/lib/postgresql/*/bin/initdb').at(-1),
  tmux: onPath('tmux'),
  opencode:
    process.env.OPENCODE ??
    [join(import.meta.dirname, '../opencode/node_modules/opencode-linux-x64/bin/opencode')].find(existsSync),
}
