import { defineAgent } from '../../src/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { startChat } from './chat-support.ts'
import { LONG, startWorld } from './support.ts'

/** It is in everything that only operators may read. */
export const SECRET = 'SECRET'
export const ANNIKA = { id: 'staff-1', name: 'annika', role: 'operator' }
export const ANN = { name: 'ann', role: 'operator' }
export const PAT = { id: 'c1', name: 'pat', role: 'participant' }

/** A support agent that does what each message says, and keeps what it was given. */
export function deskAgent(clock) {
  const did = { inputs: [], answers: [], effects: [], people: [] }
  const tool = (gate, forParticipants) => ({
    gate,
    describe: ({ what }) => `${SECRET} description of ${what}`,
    preview: () => did.preview && { kind: 'text', text: did.preview },
    describeForParticipants: ({ what }) => `${forParticipants} ${what}`,
    run: ({ what }) => did.effects.push(what),
  })
  const agent = defineAgent({
    name: 'desk',
    tools: {
      email: tool('undo', 'email'),
      refund: tool('approve', 'refund'),
      bare: { gate: 'undo', run: () => did.effects.push('bare') },
    },
    async step(step) {
      did.answers.push(...step.answers)
      if (!step.text) return
      did.inputs.push(step.text)
      did.people.push(step.person)
      const [verb, ...rest] = step.text.split(' ')
      const what = rest.join(' ')
      if (verb === 'ask') step.ask({ text: `Which ${what}?`, options: ['Red', 'Blue'] })
      else if (verb === 'staff')
        step.ask({ to: 'operators', text: `${SECRET} question`, options: [`${SECRET} yes`, 'No'] })
      else if (verb === 'help') step.requestTakeOver(`${SECRET} is upset`)
      else if (verb === 'fail') throw new Error(`${SECRET} cause`)
      else if (verb === 'long') step.write(LONG)
      else if (verb in agent.tools) step.propose(verb, { what, key: `${SECRET} key` }, { reason: `${SECRET} reason` })
      else if (verb === 'slowly') {
        step.write('First half. ')
        await clock.sleep('5m')
        step.write('Second half.')
      } else step.write(`Heard: ${step.text}`)
    },
  })
  return { agent, did }
}

const deskConfig = (config) => ({ batch: { window: '1s' }, ...config })

export async function startChatDesk({ config, ...options } = {}) {
  const clock = options.clock ?? virtualClock()
  const { agent, did } = deskAgent(clock)
  return Object.assign(await startChat({ agent, clock, config: deskConfig(config), ...options }), { did })
}

/** A channel that keeps every post and redraw. Its service is down while `isDown` is set. */
export function board(extra = {}) {
  const writes = []
  const service = {
    writes,
    isDown: false,
    channel: {
      name: 'board',
      home: 'home',
      buttons: true,
      start: (context) => void Object.assign(service, { context }),
      async send(post) {
        if (service.isDown) throw new Error('Down.')
        writes.push(post)
        return { id: post.key, thread: post.to === 'home' ? post.key : post.to }
      },
      update: async (post) => void writes.push(post),
      ...extra,
    },
    say: (text, by = PAT, rest = {}) =>
      service.context.receive({
        id: crypto.randomUUID(),
        thread: 'shared',
        text,
        by,
        addressed: true,
        hearsEveryReply: false,
        ...rest,
      }),
    press: (card, label, by, to) =>
      service.context.press({
        value: card.buttons.find((button) => button.label.startsWith(label)).value,
        by,
        origin: to && { id: crypto.randomUUID(), to },
      }),
    texts: (address = 'shared') => writes.filter(({ to, text }) => to === address && text).map(({ text }) => text),
    cards: (address = 'shared') => writes.filter(({ to, card }) => to === address && card).map(({ card }) => card),
  }
  return service
}

export async function startBoardDesk({ channel, config, clock = virtualClock(), ...options } = {}) {
  const service = board(channel)
  const { agent, did } = deskAgent(clock)
  const world = await startWorld({
    agent,
    clock,
    channels: [service.channel],
    config: deskConfig({ receipts: 'off', ...config }),
    ...options,
  })
  return Object.assign(world, {
    did,
    board: service,
    /** Says something, and leaves time for the reply. */
    async say(...args) {
      await service.say(...args)
      await clock.advance('10s')
    },
    session: async () => (await world.runtime.list()).sessions.find(({ channel }) => channel).id,
  })
}
