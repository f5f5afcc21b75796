import type { Json } from '../../core/vocabulary.ts'

type Plain = string | number | boolean | null | undefined

/** Gives what a participant gets in a field's place. `reader` is their name in the session, if they have one. */
type Substitute<Whole, Value> = (whole: Whole, reader: string | undefined) => Value

/**
 * Who may read one field. Only a plain value can be declared for `all`: an object needs a shape of its own, so that a
 * field that is added to it is nobody's by accident. A field that is required cannot just be left out.
 */
type Audience<Whole, Value> =
  | ([Value] extends [Plain | readonly Plain[]] ? 'all' : never)
  | (undefined extends Value ? 'operators' : never)
  | Substitute<Whole, Value>
  | Nested<NonNullable<Value>>

/** Free JSON has no fields to declare, so it can only be left out or replaced. */
type Nested<Value> = [Value] extends [Plain | readonly Plain[]]
  ? never
  : Record<string, Json> extends Value
    ? never
    : Value extends readonly (infer Item)[]
      ? Shape<Item>
      : Shape<Value>

/** The audience of every field of an object. */
export type Shape<Whole> = { [Field in keyof Required<Whole>]: Audience<Whole, Whole[Field]> }

/** The fields of an event that participants may read, and with `only` which participants, or when. */
export interface Declaration<Body> {
  only?(event: Body, reader: string | undefined): boolean
  fields: Shape<Body>
}

export type Audiences<Events> = { [Type in keyof Events]: 'operators' | Declaration<Events[Type]> }

export const isReader = (name: string | undefined, reader: string | undefined): boolean =>
  name !== undefined && name === reader

/** A field for operators, with what participants get in its place. */
export const instead =
  <const Value>(value: Value) =>
  (): Value =>
    value

/** What a participant may read of an object. A field that its shape doesn't name is left out. */
export function project<Whole extends object>(shape: Shape<Whole>, whole: Whole, reader: string | undefined): Whole {
  const shown: Record<string, unknown> = {}
  for (const [field, audience] of Object.entries<unknown>(shape)) {
    const value =
      typeof audience === 'function'
        ? audience(whole, reader)
        : projectValue(audience, whole[field as keyof Whole], reader)
    if (value !== undefined) shown[field] = value
  }
  return shown as Whole
}

function projectValue(audience: unknown, value: unknown, reader: string | undefined): unknown {
  if (audience === 'operators') return undefined
  if (audience === 'all' || typeof value !== 'object' || value === null) return value
  const inner = (item: object): object => project(audience as Shape<object>, item, reader)
  return Array.isArray(value) ? value.map(inner) : inner(value)
}
