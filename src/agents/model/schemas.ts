import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec'
import { asSchema, type FlexibleSchema, jsonSchema, type ToolSet } from 'ai'
import type { Tool } from '../../runtime/agent.ts'

const ANY_OBJECT = { type: 'object', properties: {}, additionalProperties: true } as const

type JsonSchema = Parameters<typeof jsonSchema>[0]

/** Tools as a model is told of them. The SDK neither checks nor runs them: the runtime does both. */
export function offer(tools: Record<string, Pick<Tool, 'description' | 'input'>>): ToolSet {
  const offered = Object.entries(tools).map(([name, { description, input }]) => [
    name,
    { description, inputSchema: jsonSchema(input ? jsonSchemaOf(input) : ANY_OBJECT) },
  ])
  return Object.fromEntries(offered)
}

/** A tool that came from the AI SDK keeps the schema that it had there. */
export const SDK_SCHEMA = Symbol('the schema of an AI SDK tool')

function jsonSchemaOf(input: StandardSchemaV1 & { [SDK_SCHEMA]?: FlexibleSchema }): JsonSchema {
  const standard: Partial<StandardJSONSchemaV1.Props> = input['~standard']
  if (standard.jsonSchema) return standard.jsonSchema.input({ target: 'draft-07' })
  const schema = asSchema(input[SDK_SCHEMA] ?? (input as FlexibleSchema))
  return () => Promise.resolve(schema.jsonSchema)
}
