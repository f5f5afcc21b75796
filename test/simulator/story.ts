import type { Ledger, Moment } from './ledger.ts'
import type { World } from './world.ts'

/** All that happened in one session of a run, in order, for whoever has to find out why it failed. */
export function tellStory(world: World, ledger: Ledger): string {
  const brief = (value: unknown) => JSON.stringify(value).replaceAll('"', '')
  const ids = (messages: { id: string }[]) => messages.map(({ id }) => id)
  const lines: [Moment | undefined, string][] = [
    ...world.faults.map(({ fault, struck }): [Moment, string] => [struck, `FAULT ${fault}`]),
    ...ledger.log.map(({ at, seq, type, ...body }): [Moment, string] => {
      const commit = ledger.commitOf({ seq })
      return [commit, `    p${commit.process} ${seq} ${type} ${brief(body)}`]
    }),
  ]
  for (const { by, move, issued, answered, refusal, ...about } of ledger.inputs) {
    lines.push([
      issued,
      `${ledger.nameOf(by) ?? by.name} ${move} ${brief(about)} ${refusal ?? (answered ? '' : 'unanswered')}`,
    ])
  }
  for (const call of [...ledger.steps, ...ledger.runs]) {
    const name =
      'actionId' in call ? `tool ${call.actionId}` : `agent ${brief(call.results.map(({ actionId }) => actionId))}`
    lines.push(
      [call.began, `  ${call.mark} ${name} gets ${ids(call.messages)}`],
      [call.ended, `  ${call.mark} ${call.ending}`],
    )
  }
  const startMs = ledger.commits[0]?.ms ?? 0
  const told = lines
    .flatMap(([moment, line]) => (moment ? [{ ...moment, line }] : []))
    .sort((a, b) => a.order - b.order)
    .map(({ ms, line }) => `${((ms - startMs) / 1000).toFixed(3).padStart(9)} ${line}`)
  return [brief(world.plan), ...told].join('\n')
}
