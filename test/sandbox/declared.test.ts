import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { acpAgent } from '../../src/agents/acp/index.ts'
import { runbookAgent } from '../../src/agents/runbook/index.ts'
import { mcpTools, shellTool } from '../../src/agents/tools/index.ts'
import type { SandboxInput } from '../../src/config/sandbox.ts'
import type { Tool } from '../../src/runtime/agent/agent.ts'
import { STUB } from '../bridges/acp-support.ts'
import { folderWith, hasBubblewrap, withoutSandbox } from './support.ts'

const said = (value: unknown, args: object = {}) => (typeof value === 'function' ? value(args) : value)

async function declared(sandbox: SandboxInput | undefined) {
  const options = { workdir: folderWith().dir, sandbox }
  const shop = { command: process.execPath, args: [join(import.meta.dirname, '../agents/mcp-server.ts')] }
  const mcp = await mcpTools({ shop }, options)
  await mcp.close()
  const shell = shellTool(options) as Tool
  const canAsk = JSON.stringify(z.toJSONSchema(shell.input as z.ZodType)).includes('outsideSandbox')
  return {
    shell: said(shell.confinement),
    asked: canAsk ? said(shell.confinement, { outsideSandbox: true }) : undefined,
    check: said(runbookAgent(options).tools?.check?.confinement),
    mcp: said(mcp.tools.shop_env?.confinement),
    acp: said((await acpAgent({ command: STUB, ...options })).confinement),
  }
}

const all = (value: string) => ({ shell: value, check: value, mcp: value, acp: value })

describe.skipIf(!hasBubblewrap)('what is declared', () => {
  it.each([
    [undefined, all('keys_hidden')],
    [false, all('off')],
    [true, { ...all('confined'), asked: 'outside' }],
    [{ unconfinedMcpServers: ['shop'] }, { ...all('confined'), asked: 'outside', mcp: 'keys_hidden' }],
  ])('with %j', async (sandbox, expected) => {
    expect(await declared(sandbox)).toEqual(expected)
  })
})

it.each([
  [undefined, { ...all('unavailable'), check: undefined }],
  [true, all('unavailable')],
  [false, all('off')],
])('what is declared with %j on a system without a sandbox', async (sandbox, expected) => {
  withoutSandbox()
  expect(await declared(sandbox)).toEqual(expected)
})
