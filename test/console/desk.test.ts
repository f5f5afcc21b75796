import { readFileSync } from 'node:fs'
import type { Page } from 'playwright-core'
import { describe, expect, it } from 'vitest'
import type { Tool } from '../../src/index.ts'
import { programs } from '../support/programs.ts'
import {
  button,
  card,
  choose,
  composer,
  dialog,
  hasStatus,
  message,
  note,
  recordNotifications,
  shows,
  thread,
  toolbar,
  type,
  useScenes,
} from './harness.ts'
import { look } from './look.ts'

const ANN = { id: 'Ann', name: 'Ann', role: 'participant' } as const

const refund: Tool<{ order: number; account: string }> = {
  gate: 'approve',
  participants: true,
  describe: ({ order, account }) => `refund order ${order} from ${account}`,
  describeForParticipants: ({ order }) => `refund order ${order}`,
  run: () => 'paid',
}
const voucher: Tool = { gate: 'undo', participants: true, describe: () => 'send a voucher', run: () => 'sent' }

const reads = (page: Page, order: RegExp) => expect.poll(() => thread(page).innerText()).toMatch(order)
const everything = (page: Page) => page.locator('body').innerText()

describe.skipIf(!programs.chromium)('a support desk in the console', { timeout: 300_000 }, () => {
  const scene = useScenes()

  /** A customer and a member of staff, each at a browser of their own. */
  async function desk() {
    const made = await scene({ agent: { tools: { refund, voucher } } })
    const { runtime, openAs } = made
    await runtime.create({ id: 's', title: 'Order 1042 arrived broken', owner: 'Ann' })
    const customer = await openAs(await runtime.createToken('s', { name: 'Ann' }))
    const staff = await openAs(await runtime.createOperator({ name: 'annika' }))
    return { ...made, customer, staff, write: (text: string) => type(customer, text, 'Control+Enter') }
  }

  it('keeps an approval open while the customer writes, and shows each side what is theirs', async () => {
    const { customer, staff, write, reply } = await desk()
    await write('The vase arrived broken. I would like my money back.')
    await reply((step) => {
      step.write('I am sorry about that. I have asked for a refund.')
      step.propose('refund', { order: 1042, account: 'goodwill' }, { reason: 'It was damaged in transit.' })
    })
    await hasStatus(customer, 'Awaiting approval')
    await write('Any update?')
    await reply('It is with a colleague.')
    await type(customer, 'Only the vase, not the plates.')
    const approval = card(staff, 'refund order 1042 from goodwill')
    await expect
      .poll(() => approval.innerText())
      .toMatch(/Participants read: refund order 1042\n.*Said since.*Any update\?.*Only the vase.*not yet read/s)
    await hasStatus(staff, 'Awaiting your approval')
    await reads(
      customer,
      /money back.*asked for a refund.*Waiting for staff.*Any update\?.*Assistant\s+Agent\s+It is with a colleague/s,
    )
    await look(customer, 'participant-waiting')
    await button(approval, 'Reject with a reason').click()
    await shows(approval, 'For the agent and staff.')
    await button(approval, 'Cancel').click()
    await look(staff, 'said-since')

    await composer(customer).press('Control+Enter')
    await reply('Yes, only the vase.')
    await button(approval, 'Approve').click()
    await reply('The refund is on its way.')
    await shows(approval, 'approved by annika')
    await hasStatus(staff, 'Waiting for a message')
    await look(staff, 'approved-by')
    await reads(customer, /refund order 1042\s+Done.*Any update.*only the vase.*on its way/s)
    expect(await everything(customer)).not.toMatch(/goodwill|transit|annika|Approve/)
  })

  it('marks a question to staff, and records who answered, stopped and concluded', async () => {
    const { runtime, customer, staff, write, reply, nextStep } = await desk()
    await write('Can you waive the fee?')
    await reply((step) =>
      step.ask({ to: 'operators', text: 'May I waive it, despite the fraud flag?', options: ['Yes', 'No'] }),
    )
    const question = staff.getByRole('group', { name: 'Question' })
    await shows(question, 'Question for staff')
    await shows(thread(customer), 'I have asked a member of staff.')
    await look(staff, 'question-for-staff')
    await question.getByRole('button', { name: /Yes/ }).click()
    await shows(question, 'answered by annika')

    await nextStep()
    await button(toolbar(staff), 'Stop').click()
    await hasStatus(staff, 'Stopped by you')
    await hasStatus(customer, 'Stopped by annika')
    await reads(staff, /Stopped\.\s*by annika/)
    await runtime.conclude('s', { outcome: 'fixed' }, { name: 'ben', role: 'operator' })
    await shows(thread(staff), 'concluded by ben')
    expect(await everything(customer)).not.toContain('fraud')
  })

  it('offers a participant no controls in the turn of another with the same name', async () => {
    const { runtime, customer, reply } = await desk()
    await type(customer, 'mine')
    await button(message(customer, 'mine'), 'Withdraw').click()
    await runtime.send('s', { text: 'theirs', now: true }, { ...ANN, id: 'another' })
    await reply((step) => step.propose('voucher', {}))
    await shows(card(customer, 'send a voucher'), 'Runs in')
    await shows(message(customer, 'theirs'), 'Ann (2)')
    expect(await everything(customer)).not.toMatch(/Run now|Don't run|Steer/)
  })

  it('takes over, talks, passes to a colleague and gives back', async () => {
    const { runtime, openAs, customer, staff, write, nextStep, reply } = await desk()
    await write('This is the third time that I ask.')
    ;(await nextStep()).call.write('Have you tried turning it')
    await shows(thread(customer), 'Have you tried')
    await staff.getByText('Ann and the agent will read this.').waitFor()
    await button(staff, 'Take over').click()
    await hasStatus(staff, 'Taken over by you')
    await hasStatus(customer, 'Talking with annika')
    expect(await customer.content()).not.toContain('Have you tried')
    await shows(thread(staff), 'Taken over: discarded text')

    await staff.getByText('Ann will read this.').waitFor()
    await staff.keyboard.type('Hello Ann, I will sort this out myself.\n')
    await expect.poll(() => message(customer, 'Hello Ann').innerText()).toMatch(/annika\s+Staff/)
    await type(customer, 'stop')
    await expect.poll(() => message(staff, 'stop').innerText()).toMatch(/Ann\s+Participant/)
    await shows(staff.getByRole('navigation'), 'Needs a person')
    for (const page of [staff, customer])
      expect(await everything(page)).not.toMatch(/Waiting for more|Steer|Withdraw|Retry|Stop/)
    await look(staff, 'taken-over')
    await look(customer, 'participant-taken-over')

    const ben = await openAs(await runtime.createOperator({ name: 'ben' }), '/inbox')
    await shows(ben.getByRole('main'), 'Ann is waiting for annika to reply')
    await look(ben, 'inbox-waiting')
    await ben.getByRole('link', { name: 'Reply', exact: true }).click()
    await button(ben, 'Take over').click()
    await look(ben, 'take-from-colleague')
    expect((await runtime.view('s')).takenOver?.by).toBe('annika')
    await button(dialog(ben), 'Take over').click()
    await hasStatus(staff, 'Taken over by ben')
    await button(ben, 'Give back').click()
    await hasStatus(customer, 'Waiting for you')
    expect(await everything(staff)).not.toContain('Retry')
    await write('Thank you.')
    expect((await reply('You are welcome.')).text).toBe('Thank you.')
    await reads(customer, /annika has joined.*Hello Ann.*ben has left.*Assistant\s+Agent.*You are welcome/s)
  })

  it("shows the agent's request for a person with its reason, to decline or take up", async () => {
    const { runtime, context, open, openAs, reply } = await scene()
    await recordNotifications(context)
    await runtime.create({ id: 's', title: 'Wrong invoice' })
    const customer = await openAs(await runtime.createToken('s', { name: 'Ann' }))
    const staff = await open()
    await choose(staff, 'Notify me when needed', 'Preferences')
    async function askForPerson() {
      await type(customer, 'I want to talk to a person.', 'Control+Enter')
      await reply((step) => step.requestTakeOver('She threatens a chargeback.'))
    }
    const request = staff.getByRole('region', { name: 'Request for a person' })
    await askForPerson()
    await shows(request, 'She threatens a chargeback.')
    await expect
      .poll(() => staff.evaluate('raised'))
      .toEqual(['Wrong invoice / Needs a person: She threatens a chargeback.'])
    await hasStatus(staff, 'Waiting for you')
    await look(staff, 'take-over-request')
    await button(request, 'Decline').click()
    await shows(thread(customer), 'Nobody can join this conversation just now.')
    expect(await customer.content()).not.toContain('chargeback')

    await askForPerson()
    await staff.getByRole('link', { name: /^Needs you/ }).click()
    await staff.getByRole('heading', { name: 'Needs you', exact: true }).waitFor()
    await button(request, 'Take over').click()
    await hasStatus(staff, 'Taken over by you')
  })

  it('keeps a note a note: through Undo, a reload, the outbox and a refusal', async () => {
    const { runtime, customer, staff, write, reply } = await desk()
    await write('Where is my refund?')
    await reply('Let me look.')
    await composer(staff).fill('Dear Ann,')
    await composer(staff).press('Alt+n')
    await staff.keyboard.type('Check for refund fraud')
    await button(staff, 'Internal note').click()
    await composer(staff).press('Control+z')
    expect(await composer(staff).inputValue()).toBe('Dear Ann,')
    await button(staff, 'Internal note').click()
    await staff.reload()
    expect(await note(staff).inputValue()).toBe('Check for refund fraud')

    await staff.route(/messages$/, (route) => route.abort())
    await note(staff).press('Enter')
    await expect.poll(() => message(staff, 'fraud').innerText()).toMatch(/Internal note.*Sending…/s)
    await button(staff, 'Internal note').click()
    await staff.reload()
    await staff.unrouteAll({ behavior: 'ignoreErrors' })
    await expect.poll(() => message(staff, 'fraud').innerText()).toMatch(/annika\s+Internal note.*#2/s)

    const refusing = Promise.withResolvers<void>()
    await staff.route(/messages$/, async (route) => {
      await refusing.promise
      await route.fulfill({ status: 400, json: { error: { code: 'invalid_input', message: 'Not this one.' } } })
    })
    await composer(staff).press('Alt+n')
    await note(staff).fill('Third claim this year')
    await note(staff).press('Enter')
    await note(staff).press('Alt+n')
    await composer(staff).waitFor()
    refusing.resolve()
    await shows(staff.getByRole('alert'), 'Not this one.')
    expect(await note(staff).inputValue()).toBe('Third claim this year')
    await look(staff, 'internal-note')

    await write('Hello?')
    await reply('Still looking.')
    await shows(thread(customer), 'Still looking.')
    expect(await customer.content()).not.toMatch(/fraud|Third claim/)
    expect((await runtime.view('s')).messages.map(({ control }) => control)).toEqual([undefined, 'internal', undefined])

    await choose(staff, 'Export for a participant')
    await look(staff, 'export-for')
    const saving = staff.waitForEvent('download')
    await button(staff, 'Export').click()
    const saved = await saving
    const transcript = readFileSync(await saved.path(), 'utf8')
    expect([saved.suggestedFilename(), transcript.includes('Still looking'), transcript.includes('fraud')]).toEqual([
      expect.stringMatching(/^\w+-.*-for-Ann\.md$/),
      true,
      false,
    ])
  })

  it('shows a note in a session that has not begun, and takes one after it has ended', async () => {
    const { runtime, open } = await scene()
    await runtime.create({ id: 's' })
    const page = await open()
    await button(page, 'Internal note').click()
    await page.keyboard.type('before\n')
    await shows(message(page, 'before'), '#1')
    await runtime.end('s')
    await hasStatus(page, 'Ended')
    await page.keyboard.type('after\n')
    await shows(message(page, 'after'), '#2')
  })
})
