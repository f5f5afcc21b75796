import { causeOf } from '../../core/errors.ts'
import { isListeningForStop } from '../../core/floor/stopping.ts'
import { isStopPhrase } from '../../core/language/phrases.ts'
import type { Incoming } from '../../core/messages/incoming.ts'
import { isPromiseLike, readJudgement, STOP_FINDINGS } from '../agent/judges.ts'
import { traceOf } from '../log.ts'
import type { Session } from '../sessions/session.ts'

export const NOT_SCREENED: Pick<Incoming, 'finding' | 'basis'> = { finding: 'none' }

/** Asks the stop judge, if there is anything to stop. A slow one's finding is picked up after the commit. */
export function screen(session: Session, id: string, text: string): Pick<Incoming, 'finding' | 'basis'> {
  const { judges, localStopJudge, settings, log, store } = session.env
  // Where other processes commit too, work may have begun that this copy has not heard of.
  const mayStop = isListeningForStop(session.head) || store.cluster !== undefined
  if (!mayStop || isStopPhrase(text, settings.stopPhrases)) return NOT_SCREENED
  try {
    const judgement = judges.stop(text)
    if (!isPromiseLike(judgement)) return readJudgement(judgement, STOP_FINDINGS)
    // Nobody awaits it if the runtime has another use for the message.
    judgement.then(undefined, () => {})
    session.arrivals.screenings.set(id, judgement)
    return { finding: 'pending' }
  } catch (error) {
    log.warn({ sessionId: session.id, ...traceOf(error) }, 'The stop judge failed.')
    return { finding: localStopJudge(text), basis: `the judge failed: ${causeOf(error)}` }
  }
}
