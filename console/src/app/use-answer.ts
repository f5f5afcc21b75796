import { useEffect, useEffectEvent, useState } from 'react'

export interface Fetched<Value> {
  /** The last one stays while the next is read, and if that fails. */
  value?: Value
  error?: unknown
  isReading: boolean
  readAgain(): void
}

/** An answer that must hold still while it is read, unlike one of `useReading`. A new `version` asks again. */
export function useAnswer<Value>(read: () => Promise<Value>, version = ''): Fetched<Value> {
  const [attempt, setAttempt] = useState(0)
  const [last, setLast] = useState<{ value?: Value; error?: unknown; request?: string }>({})
  const request = `${attempt} ${version}`
  const ask = useEffectEvent(read)
  useEffect(() => {
    let isCurrent = true
    ask().then(
      (value) => isCurrent && setLast({ value, request }),
      (error: unknown) => isCurrent && setLast(({ value }) => ({ value, error, request })),
    )
    return () => {
      isCurrent = false
    }
  }, [request])
  const { value, error } = last
  return { value, error, isReading: last.request !== request, readAgain: () => setAttempt((count) => count + 1) }
}
