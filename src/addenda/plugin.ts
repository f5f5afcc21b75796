import type { Plugin } from '../runtime/plugin.ts'
import type { Assist } from './model/assistant.ts'
import { qualityRecords } from './quality/ledger.ts'
import { Writer } from './writer.ts'

export interface AddendaPlugin extends Plugin {
  /** Set once the runtime has started. */
  writer?: Writer
}

export function addendaPlugin(assist?: Assist): AddendaPlugin {
  const plugin: AddendaPlugin = {
    name: 'addenda',
    start(host) {
      plugin.writer = new Writer(host, assist)
    },
    addenda: async (state, signal) => plugin.writer?.write(state, signal),
    recordsFor: qualityRecords,
    erasing: (sessionId) => plugin.writer?.forget(sessionId),
    close: () => plugin.writer?.close(),
  }
  return plugin
}
