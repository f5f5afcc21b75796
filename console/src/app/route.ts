import { useMemo, useSyncExternalStore } from 'react'

/** An item of a thread, and the turn that must be loaded to show it. The latest view has one whose turn is null. */
export interface Spot {
  key: string
  turn: number | null
}

export type Route =
  { page: 'new' | 'inbox' | 'quality' | 'people' | 'memory' } | { page: 'session' | 'audit'; id: string; spot?: Spot }

export function hrefOf(route: Route): string {
  if (!('id' in route)) return route.page === 'new' ? '#/' : `#/${route.page}`
  const { page, id, spot } = route
  const part = page === 'audit' ? '/audit' : spot ? `/at/${spot.turn ?? 'latest'}/${encodeURIComponent(spot.key)}` : ''
  return `#/sessions/${encodeURIComponent(id)}${part}`
}

function routeOf(hash: string): Route {
  const [, page, id, part, turn, key] = hash.split('/')
  if (page === 'inbox' || page === 'quality' || page === 'people' || page === 'memory') return { page }
  try {
    const spot =
      part === 'at' && key ? { key: decodeURIComponent(key), turn: Number.parseInt(turn ?? '', 10) || null } : undefined
    if (page === 'sessions' && id)
      return { page: part === 'audit' ? 'audit' : 'session', id: decodeURIComponent(id), spot }
  } catch {
    // A mangled address leads home, as an unknown one does.
  }
  return { page: 'new' }
}

export const currentRoute = (): Route => routeOf(location.hash)

export function navigate(route: Route, { replace = false } = {}): void {
  if (replace) location.replace(hrefOf(route))
  else location.assign(hrefOf(route))
}

function subscribe(onChange: () => void): () => void {
  addEventListener('hashchange', onChange)
  return () => removeEventListener('hashchange', onChange)
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash)
  return useMemo(() => routeOf(hash), [hash])
}
