import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec'
import { asSchema, type FlexibleSchema, type JSONSchema7, jsonSchema, type ToolSet } from 'ai'
import type { Tool } from '../../../runtime/agent/agent.ts'

const ANY_OBJECT = { type: 'object', properties: {}, additionalProperties: true } as const

/** Tools as a model is told of them. The SDK neither checks nor runs them: the runtime does both. */
export function offer(tools: Record<string, Pick<Tool, 'description' | 'input'>>): ToolSet {
  const offered = Object.entries(tools).map(([name, { description, input }]) => [
    name,
    { description, inputSchema: jsonSchema(input ? jsonSchemaOf(input) : ANY_OBJECT) },
  ])
  return Object.fromEntries(offered)
}

/** What the tools add to a request. */
export async function printed(tools: ToolSet): Promise<string> {
  const described = Object.entries(tools).map(async ([name, { description, inputSchema }]) => ({
    type: 'function',
    function: { name, description, parameters: await asSchema(inputSchema).jsonSchema },
  }))
  return JSON.stringify(await Promise.all(described))
}

/** A tool that came from the AI SDK keeps the schema that it had there. */
export const SDK_SCHEMA = Symbol('the schema of an AI SDK tool')

function jsonSchemaOf(input: StandardSchemaV1 & { [SDK_SCHEMA]?: FlexibleSchema }): Parameters<typeof jsonSchema>[0] {
  const standard: Partial<StandardJSONSchemaV1.Props> = input['~standard']
  if (standard.jsonSchema) return asOneObject(standard.jsonSchema.input({ target: 'draft-07' }))
  const schema = asSchema(input[SDK_SCHEMA] ?? (input as FlexibleSchema))
  return async () => asOneObject(await schema.jsonSchema)
}

/**
 * Providers refuse `anyOf`, `oneOf` and `allOf` at the top of a schema. This gives one object with the properties of
 * all forms, and says in words which go together. The runtime still checks a call against the tool's own schema.
 */
function asOneObject(schema: JSONSchema7, root = schema, depth = 0): JSONSchema7 {
  const { anyOf, oneOf, allOf, $ref, ...own } = schema
  if (!(anyOf || oneOf || allOf || $ref)) return schema
  const flatten = (forms: unknown[]): JSONSchema7[] =>
    depth > 8 ? [] : forms.map((form) => asOneObject(Object(form), root, depth + 1))
  const parts = [own, ...flatten([...(allOf ?? []), ...($ref ? [referredTo($ref, root)] : [])])]
  const choices = flatten([...(anyOf ?? []), ...(oneOf ?? [])])
  const alwaysRequired = choices[0]?.required?.filter((name: string) =>
    choices.every((each) => each.required?.includes(name)),
  )
  const forms =
    choices.length > 1 ? `Give one of these sets of properties: ${choices.map(describeForm).join('; ')}.` : ''
  return {
    ...own,
    type: 'object',
    description: [own.description, forms].filter(Boolean).join(' ') || undefined,
    properties: mergedProperties([...parts, ...choices]),
    required: [...new Set([...parts.flatMap(({ required = [] }) => required), ...(alwaysRequired ?? [])])],
  }
}

const referredTo = (pointer: string, root: JSONSchema7): unknown =>
  pointer
    .split('/')
    .slice(1)
    .reduce<unknown>((schema, key) => Object(schema)[key], root)

function mergedProperties(forms: readonly JSONSchema7[]): JSONSchema7['properties'] {
  const all = forms.flatMap(({ properties = {} }) => Object.entries(properties))
  const merged = [...Map.groupBy(all, ([name]) => name)].map(([name, entries]) => {
    const distinct = [...new Map(entries.map(([, schema]) => [JSON.stringify(schema), schema])).values()]
    return [name, distinct.length === 1 ? distinct[0] : { anyOf: distinct }]
  })
  return Object.fromEntries(merged)
}

function describeForm({ properties = {}, required = [] }: JSONSchema7): string {
  const names = Object.entries(properties).map(([name, schema]) => {
    const fixed: unknown = Object(schema).const
    return fixed === undefined ? name + (required.includes(name) ? '' : '?') : `${name}: ${JSON.stringify(fixed)}`
  })
  return `{ ${names.join(', ')} }`
}
