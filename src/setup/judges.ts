import type { Config } from '../config/index.ts'
import { judgePause, judgeRelation, judgeStop } from '../judges/index.ts'
import type { Judges } from '../runtime/judges.ts'

export async function judgesFor(_config: Config, replacements: Partial<Judges> = {}): Promise<Judges> {
  const { stop = judgeStop, relation = judgeRelation, pause = judgePause } = replacements
  return { stop, relation, pause }
}
