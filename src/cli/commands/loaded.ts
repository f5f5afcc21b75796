import type { ServerFlags } from './options.ts'

/** Runs a client command. */
export async function runLoaded<Module>(
  options: ServerFlags,
  load: () => Promise<Module>,
  use: (module: Module) => Promise<void>,
): Promise<void> {
  const [{ runClient }, module] = await Promise.all([import('../remote/run.ts'), load()])
  await runClient(options, () => use(module))
}
