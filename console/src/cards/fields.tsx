import type { ReactNode } from 'react'
import type { ActionView } from 'turnwise/client'
import { Exact } from '../text/exact.tsx'

export type Json = ActionView['args']

export const isRecord = (value: Json | undefined): value is Record<string, Json> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** Text shows as it is, unless that could pass for another value. */
export function textOf(value: Json): string {
  const isPlain =
    typeof value === 'string' &&
    value === value.trim() &&
    !/^(?:$|-?\d+(?:\.\d+)?$|true$|false$|null$|["[{])/.test(value)
  return isPlain || (typeof value === 'string' && value.includes('\n')) ? value : JSON.stringify(value, null, 2)
}

/** A JSON value, whole and exact, a field to a row. */
export function Fields({ value }: { value: Json }): ReactNode {
  const fields = isRecord(value) ? Object.entries(value) : value === null ? [] : [['', value] as const]
  if (fields.length === 0) return null
  return (
    <dl className="box fields" dir="ltr">
      {fields.map(([name, field]) => (
        <div key={name}>
          <dt>
            <Exact>{name}</Exact>
          </dt>
          <dd>
            <Exact>{textOf(field)}</Exact>
          </dd>
        </div>
      ))}
    </dl>
  )
}
