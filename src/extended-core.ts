import type { AddendaCommands } from './addenda/extension/commands.ts'
import type { AddendaEvents } from './addenda/extension/events.ts'
import { addendaExtension } from './addenda/extension/index.ts'
import { NOTE_SENTENCES } from './addenda/extension/notes.ts'
import { type ChannelCommands, type ChannelEvents, channelsExtension } from './channels/extension/index.ts'
import { CHANNEL_SENTENCES } from './channels/extension/sentences.ts'
import type { CommandOf, CoreCommands } from './core/decide.ts'
import type { EventOf } from './core/events/fold.ts'
import type { CoreEvents } from './core/events/index.ts'
import { BARE_CORE } from './core/extension.ts'
import { CORE_SENTENCES } from './core/language/sentences.ts'

// The core with every plugin's extension. They are all here whether or not their plugins are switched on, because a
// stored log must open under any config.

export const {
  decide,
  evolve,
  isKnownEvent,
  eventTypes: EVENT_TYPES,
} = BARE_CORE.with(addendaExtension).with(channelsExtension)

export interface EventBodies extends CoreEvents, AddendaEvents, ChannelEvents {}

export type EventType = keyof EventBodies

/** An event of a session's log. `SessionEvent<'notice'>` narrows it to one type. */
export type SessionEvent<Type extends EventType = EventType> = EventOf<EventBodies, Type>

interface CommandBodies extends CoreCommands, AddendaCommands, ChannelCommands {}

export type Command<Type extends keyof CommandBodies = keyof CommandBodies> = CommandOf<CommandBodies, Type>

/** Everything that the runtime says. The config can replace each one. */
export const DEFAULT_SENTENCES = { ...CORE_SENTENCES, ...NOTE_SENTENCES, ...CHANNEL_SENTENCES }

export type Sentences = Record<keyof typeof DEFAULT_SENTENCES, string>
