import { createInterface } from 'node:readline'
import type { SessionView } from '../../client/index.ts'
import { describePause } from '../../client/pauses.ts'
import { may } from '../../core/people/rights.ts'
import type { Person } from '../../core/vocabulary.ts'
import { jsonLine, oneLine, tell } from '../terminal/printable.ts'
import { createStyle } from '../terminal/style.ts'
import type { Chat } from './controls/control.ts'
import { readControl, submit } from './controls/index.ts'
import { requireNoQuestionForOperators } from './controls/plain-line.ts'
import type { Conversation } from './conversation.ts'
import { saidSinceRows } from './display/pending.ts'
import { isSetApart, Transcript } from './display/transcript.ts'
import type { ItemKind } from './display/transcript-items.ts'
import { rest } from './resting.ts'

const PAGE = { style: createStyle(false), width: Number.POSITIVE_INFINITY }
/** These are about work in flight. Any other control waits until the agent rests, as a person would. */
const AT_ONCE = new Set([
  'stop',
  'pause',
  'go',
  'busy',
  'edit',
  'withdraw',
  'release',
  'move',
  'say',
  'take-over',
  'quit',
])
/** The session has not done what it was asked, and will not until somebody resumes it. */
const PAUSED_EXIT_CODE = 2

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

  if (how.message !== undefined) {
    await requireNoQuestionForOperators(conversation)
    await conversation.send(how.message, { now: true })
  } else {
    const lines = createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })
    // The next line may never come.
    void conversation.shutOut().then(() => lines.close())
    try {
      for await (const line of lines) {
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
  return reportEnding(conversation.snapshot.view, before, conversation.info.person)
}

/** The agent's words go to standard output, and what the runtime and other people say to standard error. */
function printReplies(conversation: Conversation): () => Promise<void> {
  const transcripts = new Map<string, Transcript>()
  const advance = (view: SessionView): ReturnType<Transcript['advance']> => {
    const transcript = transcripts.get(view.id) ?? new Transcript(conversation.info.person)
    transcripts.set(view.id, transcript)
    return transcript.advance(view, PAGE)
  }
  if (conversation.snapshot.view) advance(conversation.snapshot.view)
  let previous: ItemKind | undefined
  conversation.onChange(() => {
    const { view } = conversation.snapshot
    for (const block of view ? advance(view) : []) {
      const text = `${block.rows.join('\n')}\n`
      if (block.kind === 'reply' || block.kind === 'question') {
        process.stdout.write(isSetApart(previous, block) ? `\n${text}` : text)
        previous = block.kind
      } else if (block.kind !== 'own_message' && block.kind !== 'action') process.stderr.write(text)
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

function reportEnding(view: SessionView | null, before: SessionView | null, reader: Person): number {
  if (!view) return 0
  const turn = view.turns.at(-1)
  const hasFailed = turn?.state === 'failed' && turn.endedAt !== before?.turns.at(-1)?.endedAt
  const pause = hasFailed ? null : describePause(view, reader)
  if (pause) {
    const how = pause.mayResume ? `Resume it with: turnwise resume ${view.id}` : `Pick it up with --session ${view.id}`
    const doubts = pause.mayHaveRun.map(({ description }) => `May have taken effect: ${oneLine(description)}`)
    tell([`${oneLine(pause.why)}. ${pause.next}`, ...doubts, how].join('\n'))
    return PAUSED_EXIT_CODE
  }
  const standing = hasFailed ? undefined : standingOf(view, reader)
  if (standing) tell(`${standing} Pick it up with --session ${view.id}`)
  return hasFailed ? 1 : 0
}

function standingOf(view: SessionView, reader: Person): string | undefined {
  if (view.status === 'taken_over' && view.takenOver)
    return `${oneLine(view.takenOver.by)} has taken over, and the agent is silent.`
  if (!view.needsYou) return undefined
  if (!may(reader, 'approve'))
    return view.questions.some(({ state }) => state === 'open') ? 'It needs you.' : 'It waits for an operator.'
  const cards = view.actions.flatMap((action) => {
    const said = action.state === 'awaiting_approval' ? saidSinceRows(view, action, PAGE) : []
    return said.length > 0 ? [`▸ Approve? ${oneLine(action.description)}`, ...said] : []
  })
  const reason = view.takeOverRequest?.reason
  const request = view.takeOverRequest ? [`! The agent asks for a person${reason ? `: ${oneLine(reason)}` : '.'}`] : []
  return [...cards, ...request, 'It needs you.'].join('\n')
}
