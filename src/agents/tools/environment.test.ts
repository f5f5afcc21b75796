import { expect, it } from 'vitest'
import { withoutSecrets } from './environment.ts'

const harmless = {
  PATH: '/bin',
  SSH_AUTH_SOCK: '/s',
  KEYBOARD: 'us',
  TOKENIZERS_PARALLELISM: '1',
  SITE: 'https://a.example/x@y',
}
const secret = {
  TURNWISE_STORE: 'x',
  ANTHROPIC_API_KEY: 'x',
  GITHUB_TOKEN: 'x',
  PGPASSWORD: 'x',
  GOOGLE_APPLICATION_CREDENTIALS: 'x',
  npm_config__authToken: 'x',
  QUEUE: 'amqp://ann:hunter2@host',
}

it('drops our variables and whatever looks like a secret, but those to keep', () => {
  expect(withoutSecrets({ ...harmless, ...secret })).toEqual(harmless)
  expect(withoutSecrets(secret, ['GITHUB_TOKEN'])).toEqual({ GITHUB_TOKEN: 'x' })
})
