import { type ReactNode, useEffect, useState } from 'react'
import { useServer } from '../app/context.ts'
import { formatDuration, formatMoment } from '../text/format.ts'

/** The server's time, renewed at this interval. */
export function useNow(everyMs: number): number {
  const { client } = useServer()
  const [, setTicks] = useState(0)
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), everyMs)
    return () => clearInterval(timer)
  }, [everyMs])
  return client.now()
}

/** How long something took, or has taken so far. */
export function Elapsed({ from, to }: { from: string; to?: string }): ReactNode {
  return to ? <span>{formatDuration(Date.parse(to) - Date.parse(from))}</span> : <Stopwatch from={from} />
}

function Stopwatch({ from }: { from: string }): ReactNode {
  const elapsedMs = useNow(1000) - Date.parse(from)
  return <span role="timer">{formatDuration(Math.floor(elapsedMs / 1000) * 1000)}</span>
}

/** A thin bar that runs out, and the seconds that are left. */
export function Countdown({ from, to, label }: { from: string; to: string; label: string }): ReactNode {
  const leftMs = Math.max(0, Date.parse(to) - useNow(200))
  const share = Math.min(1, leftMs / Math.max(1, Date.parse(to) - Date.parse(from)))
  return (
    <span className="countdown" role="timer">
      <span className="bar">
        <span style={{ scale: `${share} 1` }} />
      </span>
      {label} {formatDuration(Math.ceil(leftMs / 1000) * 1000)}
    </span>
  )
}

export function Moment({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={at}>
      {formatMoment(at)}
    </time>
  )
}
