import type { ClientConnection, NewSessionResponse } from '@agentclientprotocol/sdk'

/** The modes in which Claude's agent, Gemini CLI, Qwen Code and Codex run commands or edits without asking. */
const UNASKING = new Set([
  'acceptEdits',
  'bypassPermissions',
  'autoEdit',
  'auto-edit',
  'yolo',
  'auto',
  'agent',
  'workspace-write',
  'full-access',
  'agent-full-access',
])
/** Those in which they ask. In Codex's `read-only`, a change needs approval. */
const ASKING = ['default', 'read-only']

export type Modes = Pick<NewSessionResponse, 'modes' | 'configOptions'>

/** Takes a session out of a mode in which the agent wouldn't ask. Newer agents offer modes as a config option. */
export async function chooseAskingMode(
  agent: ClientConnection['agent'],
  sessionId: string,
  { modes, configOptions }: Modes,
): Promise<void> {
  const option = configOptions?.find(({ category, id }) => (category ?? id) === 'mode')
  if (modes) {
    const modeId = askingMode(
      modes.currentModeId,
      modes.availableModes.map(({ id }) => id),
    )
    if (modeId) await agent.request('session/set_mode', { sessionId, modeId })
  } else if (option?.type === 'select') {
    const offered = option.options.flatMap((each) => ('options' in each ? each.options : [each]))
    const value = askingMode(
      option.currentValue,
      offered.map(({ value }) => value),
    )
    if (value) await agent.request('session/set_config_option', { sessionId, configId: option.id, value })
  }
}

const askingMode = (current: string, offered: readonly string[]): string | undefined =>
  UNASKING.has(current) ? ASKING.find((id) => offered.includes(id)) : undefined
