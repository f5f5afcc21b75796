import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { onTestFinished } from 'vitest'
import { createRuntime, defineAgent } from '../../src/index.ts'
import { createServer } from '../../src/server/index.ts'
import { memoryStore, virtualClock } from '../../src/testing/index.ts'
import { tempDir } from '../support/runtime.ts'

export const LONG = Array.from({ length: 2000 }, (_, index) => `Line ${index} of a very long answer.`).join('\n\n')

/** Does what each message says, and keeps what it was given. */
function obedientAgent(clock) {
  const did = { inputs: [], answers: [], effects: [] }
  const tool = (gate) => ({
    gate,
    describe: ({ what }) => `${gate === 'undo' ? 'email' : 'wipe'} ${what}`,
    run: ({ what }) => did.effects.push(what),
  })
  const agent = defineAgent({
    name: 'obedient',
    tools: { email: tool('undo'), wipe: tool('approve') },
    async step(step) {
      if (step.text) did.inputs.push(step.text)
      did.answers.push(...step.answers)
      const [verb, ...rest] = step.text.split(' ')
      const what = rest.join(' ')
      const options = ['Staging', 'Production', 'Nowhere']
      if (step.results[0]?.args.what === 'everything') {
        step.ask({ text: 'Anything else?', options: ['Yes', 'No'] })
        step.write(LONG)
      } else if (verb === 'ask') step.ask({ text: `Where should ${what} go?`, options, context: 'Tests pass.' })
      else if (verb === 'hurry') step.ask({ text: `Where should ${what} go?`, options, deadline: '1h' })
      else if (verb === 'fail') throw new Error('the secret cause')
      else if (verb === 'say') step.write(what)
      else if (verb === 'email' || verb === 'wipe') {
        step.write('On it.')
        step.propose(verb, { what })
      } else if (step.text) {
        if (verb === 'slowly') await clock.sleep('5m', step.signal)
        step.write(`Heard: ${step.text}`)
      }
    },
  })
  return { agent, did }
}

/** A runtime on the virtual clock, with a questions folder, that can be restarted. */
export async function startWorld({ config = {}, clock = virtualClock(), ...options } = {}) {
  const dir = join(tempDir(), 'questions')
  const { agent, did } = obedientAgent(clock)
  const logged = []
  const log = (fields, message) => logged.push(JSON.stringify([fields, message]))
  const parts = {
    agent,
    clock,
    store: memoryStore(),
    logger: { info: log, warn: log, error: log },
    config: {
      timeZone: 'UTC',
      ...config,
      batch: { adaptive: false, ...config.batch },
      questions: { dir, ...config.questions },
    },
    ...options,
  }
  const world = {
    ...parts,
    dir: parts.config.questions.dir,
    did,
    logged,
    runtime: await createRuntime(parts),
    async restart(meanwhile = () => {}) {
      await world.runtime.close()
      await meanwhile()
      world.runtime = await createRuntime(parts)
    },
    /** Moves virtual time on in small steps, leaving room for real I/O, until `probe` gives something. */
    async until(probe, stepMs = 100) {
      for (const endMs = Date.now() + 60_000; Date.now() < endMs; await sleep(1)) {
        const found = await probe()
        if (found) return found
        await clock.advance(stepMs)
      }
      throw new Error(`Waited in vain for ${probe}\n${logged.join('\n')}`)
    },
    /** Lets time pass in such steps. */
    async pass(ms, steps = 20) {
      for (let step = 0; step < steps; step++) await clock.advance(ms / steps).then(() => sleep(2))
    },
    drained: () => world.until(async () => (await parts.store.records('outbox')).length === 0),
    view: async (id = 's') => world.runtime.view(id),
    question: async (index = 0, id = 's') => (await world.view(id)).questions[index],
    async ask(text = 'ask build-7', id = 's') {
      await world.runtime.send(id, { text, now: true })
      await world.runtime.settled(id)
      const index = (await world.view(id)).questions.length - 1
      return world.until(async () => (await world.question(index, id)).sent && world.question(index, id))
    },
    answered: (index = 0) => world.until(async () => (await world.question(index)).answer),
    files(pattern, folder = '') {
      const path = join(world.dir, folder)
      return existsSync(path)
        ? readdirSync(path)
            .filter((name) => pattern.test(name))
            .sort()
        : []
    },
    stamp: (index = 0) => world.files(/^pending-/)[index].slice('pending-'.length, -'.md'.length),
    read: (name) => readFileSync(join(world.dir, name), 'utf8'),
    write: (name, content) => writeFileSync(join(world.dir, name), content),
  }
  onTestFinished(() => world.runtime.close())
  return world
}

export const response = (stamp, answer) =>
  `# Response\n\n**From**: User\n**Timestamp**: 2026-02-15T14:45:00+11:00\n**Question ID**: pending-${stamp}\n\n## Answer\n\n${answer}\n`

const servers = new WeakMap()

/** Passes a request through the real server's routes, which are slow to set up, and so are kept with their runtime. */
export function serve({ runtime }, request) {
  if (!servers.has(runtime)) servers.set(runtime, createServer({ runtime, token: 'x'.repeat(32) }))
  return servers.get(runtime).fetch(request)
}
