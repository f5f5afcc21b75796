import { join } from 'node:path'
import { BACKGROUND_CONTEXT as context } from '@earendil-works/chord/context'
import { createModels } from '@earendil-works/pi-ai/models'
import { fauxAssistantMessage, fauxProvider } from '@earendil-works/pi-ai/providers/faux'
import { createRegistry, Harness } from '@earendil-works/pi-durable'
import { SqliteStorage } from '@earendil-works/pi-durable/storage/sqlite'
import { openNodeSqliteDatabase } from '@earendil-works/pi-durable/storage/sqlite/node'

export async function open({ dir, reply }) {
  const faux = fauxProvider({ tokenSize: { min: 1000, max: 1000 } })
  const models = createModels()
  models.setProvider(faux.provider)
  const { provider, id: modelId } = faux.getModel()
  const database = await openNodeSqliteDatabase(join(dir, 'pi.db'))
  await database.exec('PRAGMA synchronous = FULL')
  const harness = await Harness.open(
    await SqliteStorage.open(database),
    { models, registry: createRegistry() },
    context,
  )
  return {
    async session() {
      const conversation = await harness.createConversation(
        { ownership: { kind: 'ownerless' }, agent: { model: { provider, modelId } } },
        context,
      )
      return async (content) => {
        faux.appendResponses([fauxAssistantMessage(reply)])
        const submission = await conversation.submit({ type: 'input', content }, context)
        const { status } = await submission.wait(context)
        if (status !== 'done') throw new Error(`A turn ended as ${status}.`)
      }
    },
    close: () => harness.close(context),
  }
}
