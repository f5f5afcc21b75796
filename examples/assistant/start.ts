import { anthropic } from '@ai-sdk/anthropic'
import { startAssistant } from './assistant.ts'

const { TELEGRAM_TOKEN: token, TELEGRAM_USER: userId, ANTHROPIC_API_KEY: key } = process.env
if (!token || !key) {
  console.error('Set TELEGRAM_TOKEN and ANTHROPIC_API_KEY.')
  process.exit(1)
}

const runtime = await startAssistant({
  model: anthropic('claude-sonnet-5-5'),
  telegram: { token, operators: userId ? [userId] : [] },
  path: '.turnwise/assistant.db',
})
console.log(userId ? 'Write to your bot.' : 'Write to your bot, and start again with the id below as TELEGRAM_USER.')

for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => runtime.close())
