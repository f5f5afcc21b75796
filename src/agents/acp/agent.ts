import { z } from 'zod'
import type { AcpSettings } from '../../config/acp.ts'
import { formatDuration } from '../../config/duration.ts'
import type { Agent, AgentHost, Step } from '../../runtime/agent/agent.ts'
import { silentLogger } from '../../runtime/log.ts'
import type { HistoryEntry } from '../../view/history.ts'
import { hasParticipants, isParticipant, isParticipantsCall, turnAway } from '../audience.ts'
import type { AcpConnection } from './connection.ts'
import { Exchange } from './exchange.ts'
import { type Launch, unreachableModelNotice } from './launch.ts'
import { Pool } from './pool.ts'
import { openingPrompt } from './prompts.ts'
import { UnaskedCalls } from './unasked.ts'

/** The agent's own id for the session, and the number of the last message that it was sent. */
const memoShape = z.object({ acpSessionId: z.string(), heard: z.number() })
type Memo = z.output<typeof memoShape>

const CATCH_UP_TURNS = 10
const NOT_FOR_PARTICIPANTS = 'The coding agent was not asked: it works for participants only with acp.participants'
const IF_REFUSED =
  'You cannot run a command outside it. If it refuses something that you need, say so, and give the command for a person to run.'

export function createAcpAgent(
  launch: Launch,
  settings: AcpSettings & { stepTimeMs: number; operatorsOnly: string },
): Agent {
  // The runtime's own takes its place at the start.
  const host: AgentHost = { log: silentLogger, setProblem() {} }
  const pool = new Pool(launch, settings, host)
  const unasked = new UnaskedCalls(launch.name, host)

  async function run(step: Step, connection: AcpConnection, memo: Memo | undefined): Promise<void> {
    const known = memo?.acpSessionId === connection.sessionId ? memo : undefined
    // Any number of participants' turns may have passed it by.
    const history = await step.history(known && !hasParticipants(step.people) ? { limit: CATCH_UP_TURNS } : undefined)
    let heard = known?.heard ?? 0
    function noteHeard(messages: readonly { number: number }[]): void {
      heard = messages.reduce((last, { number }) => Math.max(last, number), heard)
      // Without the memo the next step retells more than it needs to, and nothing is lost.
      if (step.purpose !== 'parallel') step.remember({ acpSessionId: connection.sessionId, heard }).catch(() => {})
    }
    const prompt = openingPrompt(
      step,
      settings.participants ? history : withoutTurnedAway(history),
      known?.heard,
      connection.accepts,
    )
    if (prompt.length === 0) return
    // Its commands are its own, so nothing else would tell it why one fails.
    const { briefing } = launch.sandbox
    if (briefing && !known) prompt.unshift({ type: 'text', text: `[${briefing} ${IF_REFUSED}]\n\n` })
    noteHeard(history.filter((entry) => entry.type === 'message'))
    await new Exchange({ launch, step, connection, settings, unasked, noteHeard }).run(prompt)
  }

  return {
    name: launch.name,
    greeting: `${launch.name} works in ${launch.cwd}. Tell it what to do.`,
    greetingForParticipants: settings.participants ? `Tell ${launch.name} what to do.` : '',
    runsOwnTools: true,
    workdir: launch.cwd,
    whileBusy: settings.steering ? 'extend' : undefined,
    timeout: formatDuration(settings.stepTimeMs),
    confinement: () => launch.sandbox.confinement(),
    start(given) {
      Object.assign(host, given)
      const { sandbox, name } = launch
      sandbox.start(given)
      const notice = unreachableModelNotice(name, sandbox)
      if (notice) given.setProblem('sandbox/model', notice)
    },
    step(step) {
      // Its tools are its own, and it asks about only some of them, so no gate can keep them from a participant.
      if (isParticipantsCall(step) && !settings.participants)
        return turnAway(step, settings.operatorsOnly, NOT_FOR_PARTICIPANTS)
      // The session's own process is busy with the main step, so a parallel round gets another.
      const isAside = step.purpose === 'parallel'
      const memo = isAside ? undefined : memoShape.safeParse(step.memo).data
      const options = { signal: step.signal, earlierId: memo?.acpSessionId }
      return pool.use(isAside ? Symbol() : step.sessionId, options, (connection) => run(step, connection, memo))
    },
    forget: (sessionId) => pool.forget(sessionId),
    close: () => pool.close(),
  }
}

/** What a participant wrote to the agent, and was told, is left out. What they told an operator in a take-over stays. */
function withoutTurnedAway(history: readonly HistoryEntry[]): HistoryEntry[] {
  const isTheirs = (entry: HistoryEntry): boolean =>
    entry.type === 'message' && entry.state !== 'taken_over' && isParticipant(entry)
  const theirTurns = new Set(history.filter(isTheirs).map(({ turn }) => turn))
  return history.filter((entry) => (entry.type === 'reply' ? !theirTurns.has(entry.turn) : !isTheirs(entry)))
}
