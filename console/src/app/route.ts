import { useMemo, useSyncExternalStore } from 'react'

export type Route =
  { page: 'new' | 'inbox' | 'quality' | 'people' | 'memory' } | { page: 'session' | 'audit'; id: string }

export function hrefOf(route: Route): string {
  if (!('id' in route)) return route.page === 'new' ? '#/' : `#/${route.page}`
  return `#/sessions/${encodeURIComponent(route.id)}${route.page === 'audit' ? '/audit' : ''}`
}

function routeOf(hash: string): Route {
  const [, page, id, part] = hash.split('/')
  if (page === 'inbox' || page === 'quality' || page === 'people' || page === 'memory') return { page }
  try {
    if (page === 'sessions' && id) return { page: part === 'audit' ? 'audit' : 'session', id: decodeURIComponent(id) }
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
