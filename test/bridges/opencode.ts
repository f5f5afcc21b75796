import { randomUUID } from 'node:crypto'

/** An environment in which opencode talks to the mock model and to nothing else. */
export function opencodeEnv(home: string, modelUrl: string, permission: object = {}): Record<string, string> {
  const disabled = [
    'AUTOUPDATE',
    'MODELS_FETCH',
    'DEFAULT_PLUGINS',
    'LSP_DOWNLOAD',
    'CLAUDE_CODE',
    'EXTERNAL_SKILLS',
    'PROJECT_CONFIG',
  ]
  return {
    HOME: home,
    npm_config_offline: 'true',
    OPENCODE_PURE: '1',
    OPENCODE_SERVER_PASSWORD: randomUUID(),
    ...Object.fromEntries(disabled.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      autoupdate: false,
      share: 'disabled',
      snapshot: false,
      lsp: false,
      formatter: false,
      enabled_providers: ['mock'],
      model: 'mock/m',
      small_model: 'mock/m',
      permission: { ...permission, webfetch: 'deny', websearch: 'deny' },
      provider: {
        mock: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${modelUrl}/v1`, apiKey: 'x' },
          models: { m: { tool_call: true, limit: { context: 100_000, output: 4000 } } },
        },
      },
    }),
  }
}
