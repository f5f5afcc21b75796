import type { BotCommand } from 'grammy/types'
import type { Bot } from './bot.ts'

const MOST_COMMANDS = 100

const MENU: BotCommand[] = [
  { command: 'new', description: 'Start afresh' },
  { command: 'stop', description: 'Stop what is under way' },
  { command: 'pause', description: 'Start nothing until I resume' },
  { command: 'resume', description: 'End the pause' },
  { command: 'reminders', description: 'See and cancel my reminders' },
  { command: 'memory', description: 'See what is remembered about me' },
  { command: 'timezone', description: 'See or set my time zone' },
]

/** Whether a command that names no bot is for this one. */
export const isOurCommand = (name: string): boolean =>
  MENU.some(({ command }) => command === name) || /^(?:take[-_]?over|give[-_]?back|send[-_]?on)$/.test(name)

/** Adds what the bot's menu lacks. What its owner has put there stays, in their words. */
export async function completeMenu(bot: Bot, signal: AbortSignal): Promise<void> {
  const present = await bot.call('getMyCommands', {}, signal)
  const missing = MENU.filter(({ command }) => !present.some((other) => other.command === command))
  if (missing.length > 0)
    await bot.call('setMyCommands', { commands: [...present, ...missing].slice(0, MOST_COMMANDS) }, signal)
}
