import { join } from 'node:path'
import { MessagesAnnotation, START, StateGraph } from '@langchain/langgraph'
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite'

export async function open({ dir, reply }) {
  const checkpointer = SqliteSaver.fromConnString(join(dir, 'langgraph.db'))
  checkpointer.db.pragma('journal_mode = WAL')
  checkpointer.db.pragma('synchronous = FULL')
  const graph = new StateGraph(MessagesAnnotation)
    .addNode('reply', () => ({ messages: [{ role: 'assistant', content: reply }] }))
    .addEdge(START, 'reply')
    .compile({ checkpointer })
  return {
    session: async (id) => (content) =>
      graph.invoke({ messages: [{ role: 'user', content }] }, { configurable: { thread_id: id }, durability: 'sync' }),
    close: () => checkpointer.db.close(),
  }
}
