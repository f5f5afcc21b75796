import type { ServerOptions } from '../remote/options.ts'

/** Runs a client command. Its code is loaded only now, so that the other commands start quickly. */
export async function runLoaded<Module>(
  options: ServerOptions,
  load: () => Promise<Module>,
  use: (module: Module) => Promise<void>,
): Promise<void> {
  const [{ runClient }, module] = await Promise.all([import('../remote/run.ts'), load()])
  await runClient(options, () => use(module))
}
