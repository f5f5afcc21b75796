import type { Config } from '../config/index.ts'
import { present } from '../core/invariants.ts'
import type { SessionState } from '../core/state/index.ts'
import type { Consult } from '../runtime/agent/agent.ts'
import type { Plugin, PluginHost } from '../runtime/plugins/plugin.ts'
import { noteCommandIn, useAsNote } from './extension/commands.ts'
import { addendaState } from './extension/state.ts'
import { endedNoteRecords, takeNoteCommand } from './personal-notes.ts'
import { qualityRecords } from './quality/ledger.ts'
import { AddendaWriter } from './writer.ts'

/** On top of the model's own time limit. */
const GRACE_MS = 30_000

export interface AddendaPlugin extends Plugin {
  /** Set once the runtime has started. */
  writer?: AddendaWriter
}

export function addendaPlugin(config: Config, consult?: Consult): AddendaPlugin {
  let started: PluginHost | undefined
  const host = (): PluginHost => present(started, "the plugin's host")
  const plugin: AddendaPlugin = {
    name: 'addenda',
    start(given) {
      started = given
      plugin.writer = new AddendaWriter(given, consult)
    },
    finisher: {
      isOn: (state) => addendaAreOnIn(state, config.addenda.channels),
      timeLimitMs: config.addenda.modelTimeMs + GRACE_MS,
      async finish(state, reply, signal) {
        const result = await plugin.writer?.write(state, signal)
        if (!result) return undefined
        const { records, ...written } = result
        return { command: { type: 'addenda_written', ...reply, written }, records }
      },
    },
    useOf: (decision, message) => useAsNote(decision, message, host().sentences),
    takerOf(state, text) {
      const command = config.memory && noteCommandIn(state, text)
      return command ? (now, by) => takeNoteCommand(host(), now, by, command) : undefined
    },
    recordsFor: (commit) => [...qualityRecords(commit), ...endedNoteRecords(commit)],
    erasing: (sessionId) => plugin.writer?.recent.forget(sessionId),
    close: () => plugin.writer?.close(),
  }
  return plugin
}

/** The session's own switch goes first. Without a list of channels, addenda are on in every direct conversation. */
export function addendaAreOnIn(state: SessionState, channelNames: readonly string[] | undefined): boolean {
  const { channel } = state
  const areOnThere = channel === null || (channelNames?.includes(channel.name) ?? channel.direct === true)
  return addendaState.of(state).enabled ?? areOnThere
}
