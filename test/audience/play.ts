import { join } from 'node:path'
import type { SessionEvent } from '../../src/index.ts'
import { Actor, type Door, giveTokens, type Speaker, sayInChannel } from './actor.ts'
import { undeclaredInDelta, undeclaredInEvent, undeclaredInList, undeclaredInView } from './declarations.ts'
import { Desk, PEOPLE, type Sight } from './desk.ts'
import { markersIn, markersOf, PARTICIPANTS, SHARED_MARKERS, secret, shared } from './markers.ts'
import { SCENES, type Scene } from './scenes.ts'
import { follow, look, routesOf, tryRoutes } from './surfaces.ts'

const CALENDAR = join(import.meta.dirname, 'calendar.ics')

export interface Script {
  /** Whether Pat opens the session in the channel. Otherwise an operator opens it for him. */
  isInChannel: boolean
  /** Whether Ann and Pat have their names before their namesakes come. */
  areNamesakesLate?: boolean
  scenes: { scene: Scene; who: Speaker; door: Door; pause: string }[]
  /** Who then tries every route, and whether the store is down meanwhile. */
  prober?: { who: Sight['who']; isStoreDown: boolean }
  ending?: 'end' | 'restart'
}

export interface Played {
  sights: Sight[]
  log: SessionEvent[]
}

export async function play(script: Script): Promise<Played> {
  const { scenes, prober, ending } = script
  const desk = new Desk({ calendars: scenes.some(({ scene }) => scene === 'calendar') ? [CALENDAR] : [] })
  await desk.start()
  await open(desk, script)
  for (const { scene, who, door, pause } of scenes) {
    await SCENES[scene](new Actor(desk, who, door))
    await desk.clock.advance(pause)
  }
  if (prober) {
    const [routes, view] = [await routesOf(desk), await desk.view()]
    desk.isStoreDown = prober.isStoreDown
    await tryRoutes(desk, prober.who, routes, view)
    desk.isStoreDown = false
    await desk.clock.advance('10s')
  }
  if (ending) await desk.call('approver', `${desk.path}/${ending}`, { body: {} })
  if (ending && script.isInChannel) await sayInChannel(desk, 'Hello again')
  for (const who of [...PARTICIPANTS, 'stranger', 'ann'] as const) await look(desk, who)
  const log = await desk.runtime.log(desk.sessionId)
  desk.kill()
  return { sights: desk.sights, log }
}

async function open(desk: Desk, { isInChannel, areNamesakesLate }: Script): Promise<void> {
  const settings = {
    title: shared('title'),
    goal: secret('goal'),
    owner: { id: PEOPLE.pat.id, name: secret('owner') },
    assignee: secret('assignee'),
    metadata: { [secret('metadata')]: secret('metadata') },
  }
  if (isInChannel) {
    await sayInChannel(desk, 'Hello')
    desk.sessionId = (await desk.runtime.list()).sessions[0]?.id ?? ''
    await desk.call('approver', desk.path, { method: 'PATCH', body: settings })
  } else await desk.call('approver', '/sessions', { body: { id: desk.sessionId, ...settings } })
  if (areNamesakesLate) {
    for (const who of ['ann', 'pat'] as const)
      await desk.call(who, `${desk.path}/messages`, { body: { text: 'Hi', now: true } })
  }
  await giveTokens(desk, ['kim', 'namesake', 'double'])
  for (const who of [...PARTICIPANTS, 'stranger', 'ann'] as const) follow(desk, who)
  await desk.clock.advance('1s')
}

export const isOperators = ({ who }: Sight): boolean => who === 'operator' || who === 'ann' || who === 'approver'

function mayRead({ who }: Sight, marker: string): boolean {
  const participant = PARTICIPANTS.find((each) => each === who)
  return participant !== undefined && (SHARED_MARKERS.includes(marker) || markersOf(participant).includes(marker))
}

/** What reached somebody whom it is not for. */
export function leaksIn(sights: readonly Sight[]): string[] {
  const leaks = sights
    .filter((sight) => !isOperators(sight))
    .flatMap((sight) => {
      const { who, surface, status, text } = sight
      if (surface === 'probe' && status === 200 && JSON.parse(text).sessions.length > 0)
        return `${who} can search the goal`
      const found = [...markersIn(text)].filter((marker) => !mayRead(sight, marker))
      return found.map((marker) => `${who} got ${marker} by ${surface}`)
    })
  return [...new Set(leaks)]
}

/** The types and fields that a run produced, and that nobody has declared an audience for. */
export function undeclaredIn({ sights, log }: Played): string[] {
  const textsOf = (...surfaces: string[]) =>
    sights
      .filter((sight) => isOperators(sight) && sight.status === 200 && surfaces.includes(sight.surface))
      .map(({ text }) => text)
  const deltas = textsOf('stream').flatMap((text) => text.match(/(?<=\n\ndata: ).*/g) ?? [])
  const fields = [
    ...log.flatMap(undeclaredInEvent),
    ...deltas.flatMap((delta) => undeclaredInDelta(JSON.parse(delta))),
    ...textsOf('view').flatMap((text) => undeclaredInView(JSON.parse(text))),
    ...textsOf('list').flatMap((text) => JSON.parse(text).sessions.flatMap(undeclaredInList)),
  ]
  return [...new Set(fields)].map((field) => `${field} has no audience`)
}
