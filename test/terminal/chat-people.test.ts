import { describe, expect, test } from 'vitest'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { run, start } from './cli.ts'
import { ANNIKA, BOB, openDesk, PAT } from './desk.ts'
import { openChat } from './tmux.ts'

describe('in a pipe', () => {
  test("a participant gets the agent's reply while an approval waits, and is not asked to approve", async () => {
    const { asPat, asAnnika, patSays } = await openDesk()
    await patSays('deploy')
    const { code, stdout, stderr } = await run(['chat', '-m', 'slowly now'], asPat)
    expect({ code, stdout }).toEqual({ code: 0, stdout: 'At last.\n' })
    expect(stderr).toMatch(/It waits for an operator\. Pick it up with --session s\n$/)
    expect((await run(['chat', '-s', 's'], asAnnika)).stderr).toContain(
      '▸ Approve? deploy to production\n│ Said since:\n│ Participant Pat: slowly now\nIt needs you.',
    )
  })

  test("a take-over hangs neither side, and a person's words stay off the agent's output", async () => {
    const { asPat, asAnnika, runtime } = await openDesk()
    const pat = start(['chat'], asPat)
    pat.child.stdin.write('hang\n/release\n')
    await expect.poll(() => pat.output.stdout, { timeout: 90_000 }).toContain('First line.')
    const annika = await run(['chat', '-s', 's'], { ...asAnnika, input: '/take-over\nHello\n/note upset\n' })
    expect(annika).toMatchObject({ code: 0, stdout: '' })
    pat.child.stdin.end('thanks\n')
    const { code, stdout, stderr } = await pat.done
    expect({ code, stdout }).toEqual({ code: 0, stdout: 'First line.\n' })
    expect(stderr).toMatch(/› Operator annika: Hello .*\nannika has taken over/)
    expect(stderr).not.toContain('upset')
    expect((await runtime.view('s')).messages.at(-1)).toMatchObject({ text: 'thanks', control: 'take_over' })
  })

  test('a revoked token ends it while it waits for a line', async () => {
    const { asPat, runtime, tokens } = await openDesk()
    const pat = start(['chat'], asPat)
    pat.child.stdin.write('hello\n/release\n')
    await expect.poll(() => pat.output.stdout, { timeout: 90_000 }).toContain('Heard')
    await runtime.revokeToken(tokens.pat.id)
    expect(await pat.done).toMatchObject({ code: 1, stderr: expect.stringMatching(/The chat has ended\..*revoked/) })
  })

  test("an asker's token is refused", async () => {
    const { runtime, using } = await openDesk()
    expect(await run(['chat', '-m', 'hello'], using(await runtime.createAsker({ name: 'ci' })))).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^An asker's token can only ask questions, with "turnwise ask"/),
    })
  })

  test('an agent that waits at its permit is resting, though a message waits for it', async () => {
    const { asPat } = await openDesk()
    await run(['chat', '-m', 'permit'], asPat)
    expect(await run(['chat', '-m', 'any update?'], asPat)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('It waits for an operator.'),
    })
  })
})

describe("the chat's own server", () => {
  const CHAT = ['chat', '-s', 's']

  /** Runs `turnwise tokens` beside a chat that keeps its server up, and then revokes the token of both. */
  async function revokeAfter(where: { dir: string; env: NodeJS.ProcessEnv }, command?: string[]) {
    const host = start(CHAT, where)
    host.child.stdin.write('/goal Retest\n')
    await expect.poll(() => host.output.stderr, { timeout: 90_000 }).toContain('Goal')
    const result = command && (await run(['tokens', ...command], where))
    await run(['tokens', 'revoke', 'operator'], where)
    await host.done
    return result?.stdout.trim()
  }

  test("replaces the folder's revoked token, and never takes an issued one as its own", async () => {
    const dir = tempDir()
    const annika = await revokeAfter({ dir, env: { TURNWISE_TOKEN: '' } }, ['add-operator', 'annika'])
    expect(await run(CHAT, { dir, env: { TURNWISE_TOKEN: annika }, input: '/conclude fixed' })).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/had been revoked, so .*token now holds a new one[\s\S]*Concluded by annika/),
    })
  })

  test('says that TURNWISE_TOKEN has been revoked', async () => {
    const where = { dir: tempDir(), env: {} }
    await revokeAfter(where)
    expect(await run(CHAT, where)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^The token from TURNWISE_TOKEN has been revoked/),
    })
  })
})

describe.skipIf(!programs.tmux)('in a terminal', () => {
  const open = ({ url, env }: { url: string; env: NodeJS.ProcessEnv }) => openChat(['--url', url, '-s', 's'], env)

  test('an operator and a participant each see who speaks, through an approval and a take-over', async () => {
    const { asAnnika, asPat, runtime, patSays, tokens } = await openDesk()
    const [annika, pat] = await Promise.all([open(asAnnika), open(asPat)])
    await patSays('deploy')
    await pat.sees(/❯ You can keep writing.*\n● Waiting for an operator/)
    await annika.sees('▸ Approve? deploy')
    await pat.enter('any update?')
    await annika.sees(/▸ Approve\? deploy to production\n│ Said since:\n│ Participant Pat: any update\?\n {2}\/approve/)
    await pat.press('Enter')
    await annika.sees('Heard')
    await annika.type('/approve ')
    await annika.press('Tab', 'Enter')
    await annika.sees(/› Participant Pat: any update\?.*\n\n◆ Agent\n {2}Heard.*\n\n✓ Done.*approved by annika/)

    await patSays('human')
    await annika.sees(/! The agent asks for a person\n│ They are upset\.\n {2}\/take-over/)
    await annika.enter('/take-over')
    await annika.enter('/note a regular')
    await annika.enter('Hello')
    await annika.sees(/┃ Internal note by you .*\n┃ a regular[\s\S]*❯ Write to Pat as yourself.*\n● Taken over by you/)
    await pat.sees(/› Operator annika: Hello[\s\S]*❯ Write to annika…\n● Talking to annika, a person/)
    await annika.enter('/give-back')
    await pat.sees('the agent is answering again')
    await runtime.stop('s', {}, BOB)
    await annika.sees(/Stopped\. {2}by bob[\s\S]*● Stopped by bob · assigned to annika/)

    await pat.type('a draft')
    await pat.sees('❯ a draft')
    await runtime.revokeToken(tokens.pat.id)
    await pat.sees(/This was not sent: a draft\nThe chat has ended[\s\S]*exit 1 icanon/)
    expect(await pat.screen()).not.toMatch(/regular|upset|your approval|\/approve/)
  })

  test('an answer that a colleague beats does not go out to the participant', async () => {
    const { asAnnika, runtime, patSays } = await openDesk()
    await patSays('consult')
    const annika = await open(asAnnika)
    await annika.sees('? Waive the fee?  Q1 · operators only')
    await annika.type('No, a known fraud')
    await annika.sees('❯ No, a known fraud')
    await runtime.answer('s', (await runtime.view('s')).questions[0].id, { choice: 'A' }, BOB)
    await annika.sees('Q1 answered: Yes  by bob')
    for (const key of ['!', '?']) {
      await annika.press(key, 'Enter')
      await annika.sees(new RegExp(`\\${key}\n {2}Nothing was sent, since Q1 closed while you wrote`))
    }
    expect(JSON.stringify(await runtime.log('s'))).not.toContain('fraud')
  })

  test('somebody with the same name is not taken for oneself', async () => {
    const { using, runtime } = await openDesk()
    await runtime.takeOver('s', {}, ANNIKA)
    await runtime.send('s', { text: 'the other one' }, PAT)
    const pat = await open(using(await runtime.createToken('s', { name: PAT.name, personId: 'customer-8' })))
    await pat.enter('me')
    await pat.sees(/› Participant Pat: the other one {2}#1\n\n› me {2}#2/)
    expect((await runtime.view('s')).messages[1].author).toBe('Pat (2)')
  })
})
