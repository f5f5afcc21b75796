import { z } from 'zod'
import { keysOf } from './fields.ts'

const EXPECTED_HOST = 'expected a host such as "registry.npmjs.org", "*.github.com" or "localhost:5432"'

/** A host that a confined command may reach. A name that starts with `*.` stands for every name below it. */
export interface ListedHost {
  name: string
  /** Without one, 80 and 443. */
  port?: number
}

function readHost(text: string): ListedHost | undefined {
  const [, wildcard = '', name = '', port] = /^(\*\.)?(\[[\da-f:.]+\]|[^\s:/@*?#\\]+)(?::(\d+))?$/i.exec(text) ?? []
  const hostname = URL.parse(`http://${name}`)?.hostname.replace(/\.$/, '')
  if (!hostname || (port !== undefined && (Number(port) < 1 || Number(port) > 65_535))) return undefined
  return { name: wildcard + hostname, port: port === undefined ? undefined : Number(port) }
}

const host = z.string({ error: EXPECTED_HOST }).transform((text, context) => {
  const listed = readHost(text)
  if (!listed) context.addIssue({ code: 'custom', message: EXPECTED_HOST })
  return listed ?? z.NEVER
})

const texts = z.array(z.string().min(1)).default([])

const details = keysOf({
  confine: z.boolean().default(true),
  hosts: z.array(host).default([]),
  writable: texts,
  hidden: texts,
  sockets: texts,
  unconfinedMcpServers: texts,
}).refine(({ confine, hosts }) => confine || hosts.length === 0, {
  path: ['hosts'],
  message: 'expected none beside "confine: false", which lets commands reach every host',
})

export type SandboxDetails = z.output<typeof details>
export type SandboxSetting = SandboxDetails | false
export type SandboxInput = boolean | z.input<typeof details>

/** What holds where nothing is said: the keys are hidden, and nothing else is confined. */
export const KEYS_ONLY: SandboxDetails = details.parse({ confine: false })

/** A union would only say that neither kind fits, so the kind is picked first. */
const sandbox = z.custom<SandboxInput>().transform((value, context): SandboxSetting => {
  if (value === false) return false
  if (value !== true && (typeof value !== 'object' || value === null || Array.isArray(value))) {
    context.addIssue({ code: 'custom', message: 'expected true, false, or keys such as "hosts"' })
    return z.NEVER
  }
  const parsed = details.safeParse(value === true ? {} : value)
  for (const issue of parsed.error?.issues ?? []) context.addIssue({ ...issue })
  return parsed.data ?? z.NEVER
})

export const sandboxKeys = { sandbox: sandbox.optional() }
