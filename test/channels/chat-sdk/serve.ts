import { readFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { chatSdkChannel } from '../../../src/channels/chat-sdk/index.ts'
import { createRuntime } from '../../../src/index.ts'
import { createServer } from '../../../src/server/index.ts'
import { listen } from '../../../src/server/listen.ts'
import { sqliteStore } from '../../../src/stores/sqlite/index.ts'
import { ADAPTERS } from './adapters.ts'

// The server that the kill tests start.

const { bridge, ...config } = JSON.parse(readFileSync('turnwise.json', 'utf8'))
const runtime = await createRuntime({
  agent: (await import(pathToFileURL('agent.mjs').href)).default,
  store: sqliteStore('turnwise.db'),
  channels: [chatSdkChannel(await ADAPTERS[bridge.adapter](bridge.url), bridge.options)],
  config,
})
const listener = await listen('127.0.0.1', 0)
listener.handleWith(createServer({ runtime, token: process.env.TURNWISE_TOKEN }).fetch)
console.log(`${listener.url}/`)
