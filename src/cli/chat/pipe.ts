import { createInterface } from 'node:readline'
import type { SessionSnapshot, SessionView } from '../../client/index.ts'
import { refuse } from '../../core/errors.ts'
import { jsonLine, printable } from '../terminal/printable.ts'
import { createStyle } from '../terminal/style.ts'
import type { Chat } from './controls/control.ts'
import { readControl, submit } from './controls/index.ts'
import type { Conversation } from './conversation.ts'
import type { Kind } from './entries.ts'
import { isSetApart, Transcript } from './transcript.ts'

const PAGE = { style: createStyle(false), width: Number.POSITIVE_INFINITY }
const GIVE_UP_MS = 60_000
/** These are about work in flight. Any other control waits until the agent rests, as a person would. */
const AT_ONCE = new Set(['stop', 'go', 'busy', 'edit', 'withdraw', 'release', 'quit'])

const tell = (text: string): boolean => process.stderr.write(`${printable(text)}\n`)

/** Sends each line of the input, or the one message, and prints what follows. Gives the exit code. */
export async function chatInPipe(
  conversation: Conversation,
  how: { message?: string; json?: boolean },
): Promise<number> {
  const before = conversation.snapshot.view
  const printed = how.json ? printEvents(conversation) : printReplies(conversation)
  let hasQuit = false
  const chat: Chat = {
    conversation,
    send: (text, whileBusy) => conversation.send(text, { whileBusy }),
    show: tell,
    quit: () => (hasQuit = true),
  }

  if (how.message !== undefined) await conversation.send(how.message, { now: true })
  else {
    try {
      for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
        const control = readControl(line)
        if (control && !AT_ONCE.has(control.name)) await rest(conversation)
        if (line.trim() !== '') await submit(line, chat)
        if (hasQuit) break
      }
    } finally {
      process.stdin.destroy()
    }
  }
  if (!hasQuit) await rest(conversation)
  await printed()
  return reportEnding(conversation.snapshot.view, before)
}

/** Nothing more is coming, so the open batch closes now. Resolves when the agent has done all that it can. */
async function rest(conversation: Conversation): Promise<void> {
  if (!conversation.exists) return
  await conversation.sendNow()
  const { seq } = await conversation.current()
  const isResting = ({ view }: SessionSnapshot): boolean =>
    view !== null && view.seq >= seq && view.status !== 'working'
  const isLost = ({ connection }: SessionSnapshot): boolean => connection === 'reconnecting'
  for (;;) {
    await conversation.until((now) => isResting(now) || !['live', 'connecting'].includes(now.connection))
    const { snapshot } = conversation
    if (isResting(snapshot)) return
    if (snapshot.error) throw snapshot.error
    if (snapshot.connection === 'missing') refuse('not_found', 'The session was deleted.')
    if (!(await conversation.until((now) => !isLost(now), GIVE_UP_MS)))
      refuse('closed', `The server went away. Pick the session up with --session ${conversation.id}.`)
  }
}

/** The agent's words go to standard output, and what the runtime says to standard error. */
function printReplies(conversation: Conversation): () => Promise<void> {
  const transcripts = new Map<string, Transcript>()
  const advance = (view: SessionView): ReturnType<Transcript['advance']> => {
    const transcript = transcripts.get(view.id) ?? new Transcript(conversation.info.person.name)
    transcripts.set(view.id, transcript)
    return transcript.advance(view, PAGE)
  }
  if (conversation.snapshot.view) advance(conversation.snapshot.view)
  let previous: Kind | undefined
  conversation.onChange(() => {
    const { view } = conversation.snapshot
    for (const block of view ? advance(view) : []) {
      const text = `${block.rows.join('\n')}\n`
      if (block.kind === 'reply' || block.kind === 'question') {
        process.stdout.write(isSetApart(previous, block) ? `\n${text}` : text)
        previous = block.kind
      } else if (block.kind !== 'message' && block.kind !== 'action') process.stderr.write(text)
    }
  })
  return async () => {}
}

/** Gives the function that waits until every event so far has been printed. */
function printEvents(conversation: Conversation): () => Promise<void> {
  const printedSeq = new Map([[conversation.id, conversation.snapshot.view?.seq ?? 0]])
  async function catchUp({ id, seq }: SessionView): Promise<void> {
    while ((printedSeq.get(id) ?? 0) < seq) {
      const events = await conversation.client.log(id, { after: printedSeq.get(id) })
      process.stdout.write(events.map((event) => jsonLine({ ...event, sessionId: id })).join(''))
      printedSeq.set(id, events.at(-1)?.seq ?? seq)
    }
  }
  let printing = Promise.resolve()
  const print = (): Promise<void> => {
    const { view } = conversation.snapshot
    // A read that fails is made up for by the next one. Only the last must succeed.
    printing = printing.catch(() => {}).then(() => (view ? catchUp(view) : undefined))
    return printing
  }
  conversation.onChange(() => print().catch(() => {}))
  return print
}

function reportEnding(view: SessionView | null, before: SessionView | null): number {
  if (!view) return 0
  const turn = view.turns.at(-1)
  const hasFailed = turn?.state === 'failed' && turn.endedAt !== before?.turns.at(-1)?.endedAt
  if (view.needsYou && !hasFailed) tell(`It needs you. Pick it up with --session ${view.id}`)
  return hasFailed ? 1 : 0
}
