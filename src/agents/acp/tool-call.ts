import { isDeepStrictEqual } from 'node:util'
import type { ToolCallStatus, ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk'
import { z } from 'zod'
import type { Activity } from '../../core/vocabulary.ts'
import type { PermitRequest, RuleSubject } from '../../runtime/agent/agent.ts'
import { ActionFailed, OutcomeUnknown } from '../../runtime/agent/tool-errors.ts'
import { signalBehind } from '../tools/run-command.ts'
import { previewsOf, readContent } from './previews.ts'
import { type RawOutput, readRawOutput } from './raw-output.ts'
import { subjectOf } from './subjects.ts'

const SHOWN_OUTPUT_CHARS = 8000
const LONGEST_TITLE_CHARS = 200

const commandInput = z.object({
  command: z.union([z.string(), z.array(z.string()).transform((words) => words.join(' '))]),
})

/** opencode asks this before a call that leads out of the working folder. */
const foldersInput = z.union([
  z.object({ directories: z.array(z.string()).min(1) }).transform(({ directories }) => directories),
  z.object({ parentDir: z.string() }).transform(({ parentDir }) => [parentDir]),
])

const isEmpty = (input: unknown): boolean => Object.keys(input ?? {}).length === 0

const shorten = (text: string): string =>
  text.length > LONGEST_TITLE_CHARS ? `${text.slice(0, LONGEST_TITLE_CHARS)}…` : text

/** What is known of one of the agent's tool calls. Each update holds only the fields that changed. */
export class ToolCall {
  readonly id: string
  kind: ToolKind = 'other'
  status: ToolCallStatus = 'pending'
  output = ''
  /** Says what the sandbox refused a command, if anything. */
  findRefusals: ((output: string, hasFailed: boolean) => string) | undefined
  #title = 'use a tool'
  #paths: string[] = []
  #input: unknown
  #diffPaths: string[] = []
  #diff = ''
  #raw: RawOutput | undefined
  #wasInProgress = false
  #isAbandoned = false
  #refusals: string | undefined

  constructor(id: string) {
    this.id = id
  }

  get isOver(): boolean {
    return this.status === 'completed' || this.status === 'failed'
  }

  get hasEffects(): boolean {
    return ['execute', 'edit', 'delete', 'move'].includes(this.kind)
  }

  /** A call also fails when the agent's own checks refuse it, so only a command that got under way counts then. */
  get hasRun(): boolean {
    if (this.status !== 'failed' || this.kind !== 'execute') return this.status === 'completed'
    const hasExited = this.#raw?.exitCode !== undefined || /\bexit(?:ed with)? code\b/i.test(this.output)
    return hasExited || (this.#wasInProgress && !this.#raw?.isError)
  }

  /** Why it is no success. Some agents call a command completed whatever its exit code. */
  get fault(): Error | undefined {
    const output = this.output || undefined
    const exitCode = this.isOver && this.kind === 'execute' ? this.#raw?.exitCode : undefined
    if (this.#isAbandoned) return new OutcomeUnknown('The agent never reported how it ended.', { output })
    if (exitCode === null || signalBehind(exitCode)) return new OutcomeUnknown('The command was cut off.', { output })
    if (exitCode)
      return new ActionFailed(`The command exited with code ${exitCode}. ${this.#refusals ?? ''}`.trim(), { output })
    return this.status === 'failed' ? new Error(output ?? 'The agent reported that it failed.') : undefined
  }

  /** The output of a call that succeeded. A command can do so although a part of it was refused. */
  get result(): string {
    return this.#refusals ? `${this.output.trimEnd()}\n[${this.#refusals}]` : this.output
  }

  /** The files that it is about, as far as the agent has said. */
  get paths(): string[] {
    const subject = this.#subject
    return subject && 'paths' in subject ? subject.paths : []
  }

  get #subject(): RuleSubject | undefined {
    return subjectOf(this.kind, this.#input, [...this.#paths, ...this.#diffPaths])
  }

  /** Nothing more will be heard of it. */
  abandon(): void {
    this.#isAbandoned = true
  }

  isLike({ title, rawInput }: ToolCallUpdate): boolean {
    return title === this.#title || (!isEmpty(rawInput) && isDeepStrictEqual(rawInput, this.#input))
  }

  merge({ kind, status, title, locations, rawInput, rawOutput, content }: ToolCallUpdate): void {
    this.kind = kind ?? this.kind
    this.status = status ?? this.status
    this.#title = title || this.#title
    // opencode's request to read names no file, which only its earlier update does.
    if (locations?.length) this.#paths = locations.map(({ path }) => path)
    if (!isEmpty(rawInput)) this.#input = rawInput
    this.#wasInProgress ||= status === 'in_progress'
    const raw = rawOutput === undefined || rawOutput === null ? undefined : readRawOutput(rawOutput)
    this.#raw = raw ?? this.#raw
    const { diff, output } = readContent(content ?? [])
    // Agents replace the diff with a line such as "Wrote file", and the diff says more.
    this.#diff = diff || this.#diff
    if (diff) this.#diffPaths = (content ?? []).flatMap((item) => (item.type === 'diff' ? [item.path] : []))
    this.output = output || raw?.text || (content ? (this.#raw?.text ?? '') : this.output)
    if (this.isOver) this.#refusals ??= this.findRefusals?.(this.output, this.fault !== undefined)
  }

  toActivity(): Activity {
    const text = this.output.length > SHOWN_OUTPUT_CHARS ? `…${this.output.slice(-SHOWN_OUTPUT_CHARS)}` : this.output
    const { fault } = this
    // An activity that is still running when its step is over shows as ended, with neither a tick nor a cross.
    const isUnknown = fault instanceof OutcomeUnknown
    return {
      id: `tool-${this.id}`,
      kind: 'tool',
      title: shorten(this.#title),
      state: isUnknown || !this.isOver ? 'running' : fault ? 'failed' : 'done',
      details: [
        ...previewsOf({ diff: this.#diff, text }),
        ...previewsOf({ text: isUnknown ? `${fault.message} It may have taken effect.` : '' }),
      ],
    }
  }

  toPermit(): Pick<PermitRequest, 'tool' | 'description' | 'args' | 'preview' | 'subject'> {
    const command = this.kind === 'execute' ? commandInput.safeParse(this.#input).data?.command : undefined
    // An allowance covers every call with the same arguments, so they must tell calls apart.
    const hasInput = !isEmpty(this.#input)
    return {
      tool: this.kind,
      description: shorten(command ? `run ${command}` : this.#describe()),
      args: hasInput ? this.#input : { title: this.#title, paths: this.#paths, diff: this.#diff, text: this.output },
      preview: previewsOf({ command, diff: this.#diff, text: this.output })[0],
      subject: this.#subject,
    }
  }

  #describe(): string {
    const folders = this.kind === 'other' ? foldersInput.safeParse(this.#input).data : undefined
    if (folders) return `reach outside the working folder, into ${folders.join(', ')}`
    const isAboutFiles = ['read', 'edit', 'delete', 'move'].includes(this.kind) && this.#paths.length > 0
    return isAboutFiles ? `${this.kind} ${this.#paths.join(', ')}` : this.#title
  }
}
