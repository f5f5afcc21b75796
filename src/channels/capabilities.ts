import type { Config } from '../config/index.ts'
import { PRESS_VALUE_BYTES } from './cards/press-values.ts'
import type { Channel } from './channel.ts'

// What follows from the members that a channel has.

export const hasButtons = ({ buttons = false, buttonBytes = PRESS_VALUE_BYTES }: Channel): boolean =>
  buttons && buttonBytes >= PRESS_VALUE_BYTES

export const showsDrafts = (channel: Channel, config: Config): boolean =>
  config.drafts && channel.edit !== undefined && channel.stream === undefined

/** Its card is a passing sign, like a draft, so it is for channels whose posts can come and go. */
export const showsStopButton = (channel: Channel, config: Config): boolean =>
  config.stopButton && hasButtons(channel) && channel.edit !== undefined && channel.remove !== undefined

/** Whether there is no way to learn what became of a post whose confirmation was lost. */
export const mayPostTwice = ({ idempotent, find }: Channel): boolean => idempotent === false && find === undefined
