import { destination, pino, stdTimeFunctions } from 'pino'
import type { Config } from '../config/index.ts'
import type { Logger } from '../runtime/log.ts'
import { oneLine, printableJson } from './terminal/printable.ts'

/** Logs to standard error: JSON lines for a program, and plain lines for somebody at a terminal. */
export function createLogger({ server }: Config): Logger {
  const stderr = destination({ dest: 2, sync: true })
  // The log may be on the disk that has just filled up.
  stderr.on('error', () => {})
  return pino(
    {
      level: server.logLevel,
      base: undefined,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    process.stderr.isTTY ? { write: (line) => stderr.write(plainLine(line)) } : stderr,
  )
}

/** One of pino's lines, with its message out of the quotes. */
export function plainLine(json: string): string {
  const { time, level, msg, ...fields }: { time: string; level: string; msg: string } = JSON.parse(json)
  const rest = Object.keys(fields).length > 0 ? `  ${printableJson(JSON.stringify(fields))}` : ''
  return `${time} ${level}: ${oneLine(msg)}${rest}\n`
}
