import { createHmac } from 'node:crypto'
import { expect, test } from 'vitest'
import { TOKEN } from '../support/server.ts'
import { run } from './cli.ts'
import { ANNIKA, openDesk } from './desk.ts'

test('a new token is alone on standard output, and is listed without its text', async () => {
  const { url, request } = await openDesk()
  const [operator, participant, asker] = await Promise.all([
    run(['tokens', 'add-operator', 'bob', '--person-id', 'staff-2', '--time-zone', 'Asia/Tokyo'], { url }),
    run(['tokens', 'add-participant', 's', 'Kim\u202e', '--expires-in', '30d'], { url }),
    run(['tokens', 'add-asker', 'ci', '--json'], { url }),
  ])
  const infoOf = async (token: string) => (await request('GET', '/info', undefined, token.trim())).body
  expect(operator.stdout).toMatch(/^tw2_\S+\n$/)
  expect(operator.stderr).toContain(`${url}/#token=${operator.stdout}`)
  expect((await infoOf(operator.stdout)).person).toEqual({
    id: 'staff-2',
    name: 'bob',
    role: 'operator',
    timeZone: 'Asia/Tokyo',
  })
  expect(await infoOf(participant.stdout)).toMatchObject({ sessionId: 's', person: { role: 'participant' } })
  expect((await infoOf(JSON.parse(asker.stdout).token)).verbs).toEqual(['identify', 'ask'])
  expect(asker.stderr).not.toContain('#token=')

  const [{ stdout }, ofSession] = await Promise.all([
    run(['tokens', 'list'], { url }),
    run(['tokens', 'list', '--session', 's', '--json'], { url }),
  ])
  expect(stdout).toMatch(/operator +bob \(staff-2\) .* by operator +never\n/)
  expect(stdout).toMatch(/participant +Kim<U\+202E> +s .* in 29d\n/)
  expect(stdout).toMatch(/\noperator .*← in use here\n$/)
  expect(stdout).not.toContain('tw2_')
  expect(JSON.parse(ofSession.stdout).map(({ name }) => name)).toEqual(['Kim\u202e', 'Pat'])
})

test('what cannot be issued is one sentence, and no token', async () => {
  const { url, asAnnika, asPat } = await openDesk()
  const refusals = await Promise.all([
    run(['tokens', 'add-operator', 'eve'], asAnnika),
    run(['tokens', 'list'], asPat),
    run(['tokens', 'add-participant', 'gone', 'Kim'], { url }),
    run(['tokens', 'add-asker', 'ci', '--expires-in', 'soon'], { url }),
  ])
  expect(refusals).toEqual(
    [/^Only the first operator/, /^Only an operator/, /no session "gone"/, /expected a duration/].map((cause) => ({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(cause),
    })),
  )
})

test('revoking says which ways in remain, also when it is the token in use', async () => {
  const { runtime, tokens, asAnnika } = await openDesk()
  await runtime.createOperator({ name: 'annika' })
  await runtime.link({ channel: 'google-chat', account: 'users/1' }, ANNIKA)
  const { code, stderr } = await run(['tokens', 'revoke', tokens.annika.id], asAnnika)
  expect(code).toBe(0)
  expect(stderr).toMatch(/^Revoked the token of annika.*\n.*1 other token.*\n.*1 linked account/)
  expect((await run(['sessions'], asAnnika)).stderr).toMatch(/revoked.* It came from TURNWISE_TOKEN\.\n$/)
})

test('a token is revoked by its text or its link from standard input, and never from an argument', async () => {
  const { url, request, tokens } = await openDesk()
  const claims = `tw1.${Buffer.from(JSON.stringify({ kind: 'asker', name: 'old' })).toString('base64url')}`
  const signed = `${claims}.${createHmac('sha256', TOKEN).update(claims).digest('base64url')}`
  const revoke = (input: string) => run(['tokens', 'revoke', '-'], { url, input })

  const mistaken = await run(['tokens', 'revoke', tokens.pat.token], { url })
  expect(mistaken).toMatchObject({ code: 1, stderr: expect.stringContaining('on standard input') })
  expect(mistaken.stderr).not.toContain(tokens.pat.token)

  const inputs = [`\ufeff${tokens.pat.token}\r\n`, `${url}/#token=${tokens.annika.token}`, signed]
  expect((await Promise.all(inputs.map(revoke))).map(({ code }) => code)).toEqual([0, 0, 0])
  for (const token of [tokens.pat.token, tokens.annika.token, signed])
    expect((await request('GET', '/info', undefined, token)).status).toBe(401)

  const [again, empty] = await Promise.all([revoke(signed), revoke('')])
  expect(again).toMatchObject({ code: 1, stderr: expect.stringMatching(/^Nothing was revoked/) })
  expect(empty).toMatchObject({ code: 1, stderr: expect.stringMatching(/^Expected a token/) })
})

test("revoking the first operator's token says what follows", async () => {
  const { url, asAnnika } = await openDesk()
  expect((await run(['tokens', 'revoke', 'operator'], { url })).stderr).toMatch(/"tw1\."[\s\S]*restart it/)
  expect((await run(['sessions'], { url })).code).toBe(1)
  expect((await run(['sessions'], asAnnika)).code).toBe(0)
})

test('an account is linked, listed and unlinked, and a misspelt name makes no operator', async () => {
  const { url, runtime } = await openDesk()
  const accounts = (...args: string[]) => run(['accounts', ...args], { url })
  const [misspelt] = await Promise.all([
    accounts('link', 'google-chat', 'users/3', 'anika'),
    accounts('link', 'google-chat', 'users/1', 'annika'),
    accounts('link', 'google-chat', 'users/2', 'Pat', '--role', 'participant', '--person-id', 'customer-7'),
  ])
  expect(misspelt).toMatchObject({ code: 1, stderr: expect.stringContaining('No operator named "anika"') })
  expect((await accounts('list')).stdout).toMatch(
    /^CHANNEL.*\n.*users\/1 +annika +operator +staff-1\n.*users\/2 +Pat +participant +customer-7\n$/,
  )
  expect((await accounts('unlink', 'google-chat', 'users/2')).code).toBe(0)
  expect(await runtime.links()).toEqual([{ channel: 'google-chat', account: 'users/1', person: ANNIKA }])
})
