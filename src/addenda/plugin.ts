import { noteCommandIn } from '../core/addenda.ts'
import type { Consult } from '../runtime/agent/agent.ts'
import type { Plugin, PluginHost } from '../runtime/plugins/plugin.ts'
import { endedNoteRecords, takeNoteCommand } from './personal-notes.ts'
import { qualityRecords } from './quality/ledger.ts'
import { Writer } from './writer.ts'

export interface AddendaPlugin extends Plugin {
  /** Set once the runtime has started. */
  writer?: Writer
}

export function addendaPlugin(consult?: Consult): AddendaPlugin {
  let host: PluginHost
  const plugin: AddendaPlugin = {
    name: 'addenda',
    start(given) {
      host = given
      plugin.writer = new Writer(host, consult)
    },
    addenda: async (state, signal) => plugin.writer?.write(state, signal),
    noteTaker(state, text) {
      const command = host.config.memory && noteCommandIn(state, text)
      return command ? (now, by) => takeNoteCommand(host, now, by, command) : undefined
    },
    recordsFor: (commit) => [...qualityRecords(commit), ...endedNoteRecords(commit)],
    erasing: (sessionId) => plugin.writer?.recent.forget(sessionId),
    close: () => plugin.writer?.close(),
  }
  return plugin
}
