import type { ToolCallStatus, ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk'
import { z } from 'zod'
import type { Activity } from '../../core/vocabulary.ts'
import type { PermitRequest } from '../../runtime/agent.ts'
import { previewsOf, readContent } from './previews.ts'

const SHOWN_OUTPUT_CHARS = 8000
const LONGEST_TITLE_CHARS = 200

const commandInput = z.object({
  command: z.union([z.string(), z.array(z.string()).transform((words) => words.join(' '))]),
})

const shorten = (text: string): string =>
  text.length > LONGEST_TITLE_CHARS ? `${text.slice(0, LONGEST_TITLE_CHARS)}…` : text

/** What is known of one of the agent's tool calls. Each update holds only the fields that changed. */
export class ToolCall {
  readonly id: string
  kind: ToolKind = 'other'
  status: ToolCallStatus = 'pending'
  output = ''
  #title = 'use a tool'
  #paths: string[] = []
  #input: unknown
  #diff = ''

  constructor(id: string) {
    this.id = id
  }

  get isOver(): boolean {
    return this.status === 'completed' || this.status === 'failed'
  }

  merge({ kind, status, title, locations, rawInput, content }: ToolCallUpdate): void {
    this.kind = kind ?? this.kind
    this.status = status ?? this.status
    this.#title = title || this.#title
    this.#paths = locations?.map(({ path }) => path) ?? this.#paths
    this.#input = rawInput ?? this.#input
    if (!content) return
    const { diff, output } = readContent(content)
    // Agents replace the diff with a line such as "Wrote file", and the diff says more.
    this.#diff = diff || this.#diff
    this.output = output
  }

  toActivity(): Activity {
    const text = this.output.length > SHOWN_OUTPUT_CHARS ? `…${this.output.slice(-SHOWN_OUTPUT_CHARS)}` : this.output
    return {
      id: `tool-${this.id}`,
      kind: 'tool',
      title: shorten(this.#title),
      state: this.status === 'failed' ? 'failed' : this.isOver ? 'done' : 'running',
      details: previewsOf({ diff: this.#diff, text }),
    }
  }

  toPermit(): Pick<PermitRequest, 'tool' | 'description' | 'args' | 'preview'> {
    const command = this.kind === 'execute' ? commandInput.safeParse(this.#input).data?.command : undefined
    // An allowance covers every call with the same arguments, so they must tell calls apart.
    const hasInput = Object.keys(this.#input ?? {}).length > 0
    return {
      tool: this.kind,
      description: shorten(command ? `run ${command}` : this.#describe()),
      args: hasInput ? this.#input : { title: this.#title, paths: this.#paths, diff: this.#diff, text: this.output },
      preview: previewsOf({ command, diff: this.#diff, text: this.output })[0],
    }
  }

  #describe(): string {
    const isAboutFiles = ['read', 'edit', 'delete', 'move'].includes(this.kind) && this.#paths.length > 0
    return isAboutFiles ? `${this.kind} ${this.#paths.join(', ')}` : this.#title
  }
}
