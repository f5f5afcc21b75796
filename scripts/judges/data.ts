import { createHash } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Relation } from '../../src/core/vocabulary.ts'
import type { TimedText } from '../../src/runtime/agent/judges.ts'

export interface Utterance {
  text: string
  interrupt: boolean
  lang: string
  /** A request that holds a stop-like word. */
  hard: boolean
}

export interface Correction {
  plan: string
  reply: string
  relation: Relation
}

/** What somebody typed to a working coding agent. */
export interface AgentTalk {
  text: string
  label: 'stop' | 'correction' | 'go' | 'other'
}

export interface Chat {
  id: string
  messages: TimedText[]
}

/** Whoever writes rules may look at `development`, and only measure on `heldBack`. */
export interface Split<Row> {
  development: Row[]
  heldBack: Row[]
}

export interface Data {
  utterances: Split<Utterance>
  talk: Split<AgentTalk>
  rooms: Split<Chat>
  games: Chat[]
  corrections: Split<Correction>
}

/** The talk comes without the plans that it answered, so each row is judged against all of these. */
export const PLANS_OF_AGENTS = ['edit src/app.ts', 'run `npm test`', 'run `git push --force`'] as const

const HELD_BACK_SHARE = 0.4

export function readData(folder: string): Data {
  return {
    utterances: split(readRows<Utterance>(folder, 'interrupts.jsonl'), ({ text }) => text.toLowerCase()),
    talk: splitEachLabel(readRows<AgentTalk>(folder, 'agent-talk.jsonl')),
    rooms: split(readRows<Chat>(folder, 'bursts.jsonl'), roomOf),
    games: readRows<Chat>(folder, 'bursts-meetup.jsonl'),
    corrections: split(readRows<Correction>(folder, 'corrections.jsonl'), ({ reply }) => reply.toLowerCase()),
  }
}

export const roomOf = ({ id }: Chat): string => id.replace(/-\d+$/, '')

/** From 0 to 1. */
export const hashOf = (key: string): number => createHash('sha256').update(key).digest().readUInt32BE() / 2 ** 32

/** By a hash, so that nobody picks the rows, and rows with one key stay together. */
function split<Row>(rows: Row[], keyOf: (row: Row) => string): Split<Row> {
  const isHeldBack = (row: Row): boolean => hashOf(keyOf(row)) < HELD_BACK_SHARE
  return { development: rows.filter((row) => !isHeldBack(row)), heldBack: rows.filter(isHeldBack) }
}

/** Stops are so few that one threshold for all labels would hold back only two of them. */
function splitEachLabel(rows: AgentTalk[]): Split<AgentTalk> {
  const inOrder = rows.toSorted((a, b) => hashOf(a.text.toLowerCase()) - hashOf(b.text.toLowerCase()))
  const groups = [...Map.groupBy(inOrder, ({ label }) => label).values()]
  const heldCount = (group: AgentTalk[]): number => Math.round(group.length * HELD_BACK_SHARE)
  return {
    development: groups.flatMap((group) => group.slice(heldCount(group))),
    heldBack: groups.flatMap((group) => group.slice(0, heldCount(group))),
  }
}

export function readRows<Row>(folder: string, name: string): Row[] {
  const path = join(folder, name)
  if (!existsSync(path)) exitWith(`There is no ${name} in ${folder}. docs/judges.md lists what the data folder holds.`)
  const lines = readFileSync(path, 'utf8').split('\n')
  return lines.filter((line) => line.trim() !== '').map((line) => JSON.parse(line))
}

export const whole = <Row>({ development, heldBack }: Split<Row>): Row[] => [...development, ...heldBack]

export function exitWith(message: string): never {
  console.error(message)
  process.exit(2)
}
