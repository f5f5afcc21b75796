import { resolve } from 'node:path'
import { causeOf } from '../../core/errors.ts'
import type { Channel, ChannelContext } from '../channel.ts'
import { ChannelError } from '../channel-error.ts'
import { KeyedQueue } from '../waiting.ts'
import { Folder } from './folder.ts'
import { QuestionFiles } from './question-files.ts'
import { Responses } from './responses.ts'
import { Watcher } from './watching.ts'

export interface FileChannelOptions {
  dir: string
  /** The `From` of each question file. Default: `s3-communicator`. */
  from?: string
  /** Default: `files`. */
  name?: string
}

/** Questions as Markdown files in a folder, answered by saving a file beside them. */
export function fileChannel({ dir, from = 's3-communicator', name = 'files' }: FileChannelOptions): Channel {
  const folder = new Folder(resolve(dir), from)
  const lines = new KeyedQueue()
  let context: ChannelContext
  let questions: QuestionFiles
  let responses: Responses
  let watcher: Watcher

  const change = <Value>(task: () => Promise<Value>): Promise<Value> => lines.run('questions', task)
  // A scan waits for sessions, and a session that is being erased waits for `change`, so they cannot share a line.
  const scan: Responses['scan'] = () => lines.run('responses', () => responses.scan())

  async function prepare(): Promise<void> {
    const fault = await folder.prepare().then(() => null, causeOf)
    context.setProblem('folder', fault && `Questions cannot be written as files. ${fault}`)
  }

  return {
    name,
    home: folder.path,
    silent: true,
    async start(given) {
      context = given
      questions = new QuestionFiles(folder, from, context)
      responses = new Responses(folder, questions, context)
      watcher = new Watcher(folder.path, context.clock)
      await prepare()
    },
    async send({ key, sessionId = '', card }) {
      if (card?.kind !== 'question') throw new ChannelError('Files carry only questions.', { permanent: true })
      const stamp = await change(() => questions.ask(key, sessionId, card))
      context.setProblem('folder', null)
      watcher.nudge()
      return { id: `pending-${stamp}`, thread: stamp }
    },
    update: async ({ key, card }) => (card.settled ? change(() => questions.archive(key)) : undefined),
    erase: (sessionId) => change(() => questions.erase(sessionId)),
    listen: (signal) => watcher.run(scan, signal),
    async poll() {
      await scan()
      watcher.nudge()
    },
  }
}
