import { DBOS } from '@dbos-inc/dbos-sdk'

/** A turn is one workflow, with the message as its input and the reply as its one step: the least that is durable. */
export async function open({ url, reply }) {
  const turn = DBOS.registerWorkflow((_session, _text) => DBOS.runStep(async () => reply, { name: 'reply' }), {
    name: 'turn',
  })
  DBOS.setConfig({ name: 'bench', systemDatabaseUrl: url, logLevel: 'error', runAdminServer: false })
  await DBOS.launch()
  return {
    session: async (id) => (text) => turn(id, text),
    close: () => DBOS.shutdown(),
  }
}
