import { BaseSequencer, type TestSpecification } from 'vitest/node'

/** These wait for real timers, such as a lease that lapses or a person who types. */
const WAITING =
  /\/(?:pace|outage|many-servers|restoring|opencode)\.test\.ts$|kills\.test\.ts$|\/test\/(?:guides|package)\//

/**
 * Starts the files that mostly wait first, and ends with the quick ones, so that no core idles at the end of a run.
 * Vitest's own order knows how long a file takes only from an earlier run, which CI doesn't have.
 */
export class WaitingFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rankOf = ({ moduleId, project }: TestSpecification): number =>
      project.name === 'quick' ? 2 : WAITING.test(moduleId) ? 0 : 1
    return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b))
  }
}
