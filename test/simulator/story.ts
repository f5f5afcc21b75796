import type { Ledger, Moment } from './ledger.ts'
import type { Simulation } from './simulation.ts'

type Line = [Moment | undefined, string]

const brief = (value: unknown): string => JSON.stringify(value).replaceAll('"', '')

/** All that happened in a run, session by session, for whoever has to find out why it failed. */
export function tellStory(simulation: Simulation): string {
  const { plan, ledgers } = simulation.world
  const sessions = [...ledgers.deleted, ...ledgers.current].filter(({ log }) => log.length > 0)
  return [brief(plan), ...sessions.map((ledger) => tellSession(simulation, ledger))].join('\n\n')
}

function tellSession({ world, chat }: Simulation, ledger: Ledger): string {
  const thread = ledger.view.channel?.thread
  const lines: Line[] = [
    ...world.faults.map(({ fault, struck }): Line => [struck, `FAULT ${fault}`]),
    ...ledger.log.map(({ at, seq, type, ...body }): Line => {
      const commit = ledger.commitOf({ seq })
      return [commit, `    p${commit.process} ${seq} ${type} ${brief(body)}`]
    }),
    ...chat.posts.flatMap(({ to, posted, key, versions }): Line[] =>
      to === thread ? [[posted, `  POST ${key.slice(0, 6)} ${brief(versions).replaceAll('\\', '')}`]] : [],
    ),
    [ledger.erased, 'ERASED'],
  ]
  for (const { by, move, issued, answered, refusal, process, ...about } of ledger.inputs) {
    const answer = refusal ?? (answered ? '' : 'unanswered')
    lines.push([issued, `${ledger.nameOf(by) ?? by.name} ${move} at p${process} ${brief(about)} ${answer}`])
  }
  for (const call of [...ledger.steps, ...ledger.runs]) {
    const isTool = 'actionId' in call
    const given = isTool ? [] : [...call.results.map(({ actionId }) => actionId), ...call.wakes.map(({ id }) => id)]
    const input = brief([...call.messages.map(({ id }) => id), ...given])
    lines.push(
      [call.began, `  ${call.mark} ${isTool ? `tool ${call.actionId}` : 'agent'} gets ${input}`],
      [call.ended, `  ${call.mark} ${call.ending}`],
    )
  }
  const startMs = ledger.commits[0]?.ms ?? 0
  const told = lines
    .flatMap(([moment, line]) => (moment ? [{ ...moment, line }] : []))
    .sort((a, b) => a.order - b.order)
    .map(({ ms, line }) => `${((ms - startMs) / 1000).toFixed(3).padStart(9)} ${line.trimEnd()}`)
  return [`Session ${ledger.sessionId}`, ...told].join('\n')
}
