import type { Part } from '../core/actions/rulings.ts'

/** A part with what only the rules need to know of it, which no event records. */
export type FoundPart = Part & {
  /** Rules can forbid it, but none has to cover it. So it is with `timeout`, whose command is a part of its own. */
  needsNoRule?: true
  /** It is only a word of a command, which may name this file. */
  isMention?: true
  /** Its program may run some of its arguments as a command. */
  runsArguments?: true
  /** The file's path before links are followed. */
  writtenPaths?: string[]
}
