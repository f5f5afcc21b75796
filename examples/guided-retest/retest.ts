import { createInterface } from 'node:readline/promises'
import { createRuntime, type SessionView } from 'turnwise'
import { runbookAgent } from 'turnwise/agents/runbook'
import { sqliteStore } from 'turnwise/sqlite'

interface Operator {
  read(text: string): void
  agrees(question: string): Promise<boolean>
}

/** Approve, report, decide: one check runs a turn, and only the operator records the verdict. */
export async function retest(database: string, operator: Operator): Promise<SessionView['verdict']> {
  const agent = runbookAgent({ file: `${import.meta.dirname}/runbook.yaml`, workdir: import.meta.dirname })
  const runtime = await createRuntime({ agent, store: sqliteStore(database) })
  try {
    const { id } = await runtime.create({ mode: 'guided', goal: 'Retest the fix for accented slugs' })
    const settled = (): Promise<SessionView> => runtime.settled(id).then(() => runtime.view(id))

    for (let text = 'all'; ; text = 'continue') {
      await runtime.send(id, { text, now: true })
      const action = (await settled()).actions.find(({ state }) => state === 'awaiting_approval')
      if (!action || !(await operator.agrees(`May I ${action.description}?`))) break
      await runtime.approve(id, action.id)

      const { turns, recommendation } = await settled()
      operator.read(turns.at(-1)?.steps.at(-1)?.text ?? '')
      if (recommendation && (await operator.agrees(`Record the verdict "${recommendation.outcome}"?`))) {
        await runtime.conclude(id, { outcome: recommendation.outcome, rationale: recommendation.rationale })
        break
      }
    }
    return (await runtime.view(id)).verdict
  } finally {
    await runtime.close()
  }
}

if (import.meta.main) {
  const terminal = createInterface(process.stdin, process.stdout)
  const agrees = async (question: string): Promise<boolean> => /^y/i.test(await terminal.question(`${question} [y/N] `))
  const verdict = await retest('.turnwise/retest.db', { read: console.log, agrees })
  console.log(verdict ? `Concluded: ${verdict.outcome}. ${verdict.rationale}` : 'No verdict was recorded.')
  terminal.close()
}
