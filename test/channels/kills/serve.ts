import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { chatSdkChannel } from '../../../src/channels/chat-sdk/index.ts'
import { createRuntime, defineAgent } from '../../../src/index.ts'
import { createServer } from '../../../src/server/index.ts'
import { listen } from '../../../src/server/listen.ts'
import { sqliteStore } from '../../../src/stores/sqlite/index.ts'
import { ADAPTERS } from '../chat-sdk/adapters.ts'
import { keepToLoopback } from '../chat-sdk/loopback.ts'

// The server that is killed. It is not `turnwise serve`, whose config cannot switch on an adapter of Chat SDK.

keepToLoopback()

/** It repeats each message's tag. Some replies are slow enough for a draft. */
const agent = defineAgent({
  name: 'echo',
  async step(step) {
    step.write(`echo ${step.text.split('\n').join(' ')}`)
    if (Math.random() < 0.25) await sleep(2500)
    step.write(' done')
  },
})

const { bridges, ...config } = JSON.parse(readFileSync('turnwise.json', 'utf8'))
const channels = await Promise.all(
  bridges.map(async ({ adapter, url, options }) => chatSdkChannel(await ADAPTERS[adapter](url), options)),
)
const runtime = await createRuntime({ agent, store: sqliteStore('turnwise.db'), channels, config })
const listener = await listen('127.0.0.1', 0)
listener.handleWith(createServer({ runtime, token: process.env.TURNWISE_TOKEN }).fetch)
console.log(`${listener.url}/`)
