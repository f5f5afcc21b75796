import type { Consult } from '../runtime/agent.ts'
import type { Plugin } from '../runtime/plugin.ts'
import { qualityRecords } from './quality/ledger.ts'
import { Writer } from './writer.ts'

export interface AddendaPlugin extends Plugin {
  /** Set once the runtime has started. */
  writer?: Writer
}

export function addendaPlugin(consult?: Consult): AddendaPlugin {
  const plugin: AddendaPlugin = {
    name: 'addenda',
    start(host) {
      plugin.writer = new Writer(host, consult)
    },
    addenda: async (state, signal) => plugin.writer?.write(state, signal),
    recordsFor: qualityRecords,
    close: () => plugin.writer?.close(),
  }
  return plugin
}
