import { TurnwiseError } from './core/errors.ts'

/** Loads a package that only some users install, and says what to do if it is missing. */
export async function importOptional<Module>(
  name: string,
  load: () => Promise<Module>,
  neededFor: string,
): Promise<Module> {
  try {
    return await load()
  } catch (error) {
    if (!(error instanceof Error && 'code' in error && error.code === 'ERR_MODULE_NOT_FOUND')) throw error
    throw new TurnwiseError('invalid_config', `${neededFor} needs the package ${name}: run "npm install ${name}".`, {
      cause: error,
    })
  }
}
