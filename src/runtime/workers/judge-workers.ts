import { causeOf } from '../../core/errors.ts'
import type { RelationFinding } from '../../core/events/messages.ts'
import { quotesSomebodyElse } from '../../core/language/quotes.ts'
import type { Action } from '../../core/state/actions.ts'
import type { Usage } from '../../core/vocabulary.ts'
import type { WorkOf } from '../../core/work.ts'
import { isPromiseLike, type Judgement, Provisional, RELATIONS, readJudgement, STOP_FINDINGS } from '../agent/judges.ts'
import { withinTime } from '../clock.ts'
import { parseInput, usageInput } from '../inputs.ts'
import { Worker } from './worker.ts'
import type { WorkerSession } from './worker-session.ts'

/** A batch can have several of the longest texts, and no judge is made for more than one. */
const LONGEST_JUDGED = 256 * 1024

/** Asks a judge. If it fails or is too slow, `fallback` gives the finding. */
async function consult<Finding extends string>(
  session: WorkerSession,
  worker: Worker,
  author: string,
  judge: () => Judgement<Finding> | PromiseLike<Judgement<Finding>>,
  findings: readonly Finding[],
  fallback: () => Finding,
): Promise<{ finding: Finding; basis: string }> {
  const { clock, config } = session.env
  const limitMs = config.limits.judgeTimeMs
  try {
    const answer = judge()
    const judgement = await (isPromiseLike(answer) ? withinTime(clock, limitMs, answer) : answer)
    if (!(judgement instanceof Provisional)) return readJudgement(judgement, findings)
    const isReplying = session.head.turn?.rounds.some(({ step }) => step !== null) ?? false
    const onUsage = (used: Usage): void =>
      session.tellLate({ type: 'second_opinion_used', author, usage: parseInput(usageInput, used) })
    const occasion = { clock, limitMs, signal: worker.signal, isReplying, onUsage }
    return readJudgement(await judgement.review(occasion), findings)
  } catch (error) {
    return { finding: fallback(), basis: `the judge failed: ${causeOf(error)}` }
  }
}

/** Waits for a slow stop judge's finding on a message that has already been accepted. */
export class ScreeningWorker extends Worker {
  readonly #work: WorkOf<'screening'>

  constructor(session: WorkerSession, work: WorkOf<'screening'>) {
    super(session)
    this.#work = work
  }

  start(): void {
    const { env } = this.session
    const { screenings } = this.session.arrivals
    const { id, author, text } = this.#work.message
    const begun = screenings.get(id)
    screenings.delete(id)
    void consult(
      this.session,
      this,
      author,
      () => begun ?? env.judges.stop(text),
      STOP_FINDINGS,
      () => env.localStopJudge(text),
    ).then((found) => this.finish({ type: 'message_screened', messageId: id, ...found }))
  }
}

/** Reads a closed batch against the actions that it holds. */
export class JudgingWorker extends Worker {
  readonly #work: WorkOf<'judging'>

  constructor(session: WorkerSession, work: WorkOf<'judging'>) {
    super(session)
    this.#work = work
  }

  start(): void {
    const { batch, actions } = this.#work
    void Promise.all(actions.map((action) => this.#judge(action))).then((findings) =>
      this.finish({ type: 'batch_judged', batchId: batch.id, revision: batch.revision, findings }),
    )
  }

  async #judge({ id: actionId, description }: Action): Promise<RelationFinding> {
    const { env } = this.session
    const { author, messages } = this.#work.batch
    if (messages.some(({ attachments }) => attachments.length > 0)) {
      return { actionId, relation: 'change', basis: 'no judge can read an attachment' }
    }
    const reply = messages.map(({ text }) => text).join('\n')
    if (reply.length > LONGEST_JUDGED) return { actionId, relation: 'change', basis: 'it is too long to judge' }
    const { finding, basis } = await consult(
      this.session,
      this,
      author,
      () => env.judges.relation(description, reply),
      RELATIONS,
      () => 'change',
    )
    if (finding === 'assent' && messages.some(({ text }) => quotesSomebodyElse(text, env.sentences)))
      return { actionId, relation: 'change', basis: "the consent may be somebody else's, or to somebody else" }
    return { actionId, relation: finding, basis }
  }
}
