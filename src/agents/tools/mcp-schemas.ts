import { fromJsonSchema, type JsonSchemaType } from '@modelcontextprotocol/client'
import { causeOf } from '../../core/errors.ts'
import type { Tool } from '../../runtime/agent/agent.ts'

type Schema = Record<string, unknown>
export type McpInput = Tool<Record<string, unknown>>['input']

const TYPES: unknown[] = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']

const isSchema = (value: unknown): value is Schema =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/**
 * A tool's input, and what is wrong with its schema, if anything. Providers refuse a whole request for one such schema,
 * so a simpler one stands in. The server still checks each call against its own.
 */
export function inputOf(listed: unknown = {}): { input: McpInput; fault?: string } {
  try {
    return { input: compile(listed) }
  } catch (error) {
    const fault = causeOf(error)
    try {
      return { input: compile(simplified(listed)), fault }
    } catch {
      return { input: compile({}), fault }
    }
  }
}

function compile(schema: unknown): McpInput {
  if (!isSchema(schema) || (schema.type ?? 'object') !== 'object') throw new Error('it does not describe an object')
  // The validator keeps schemas by their id, so two tools with the same id would share one.
  const { $id, ...rest } = schema
  return fromJsonSchema<Record<string, unknown>>({ ...rest, type: 'object' } as JsonSchemaType)
}

/** Only the keywords that mean the same in every dialect, so it accepts all that the original does. */
function simplified(schema: unknown): Schema {
  if (!isSchema(schema)) return {}
  const { type, nullable, description, items, required, $ref } = schema
  const types = [type, ...(nullable === true && type !== 'null' ? ['null'] : [])].flat()
  const choices = schema.anyOf ?? schema.oneOf
  const eachOf = (named: unknown): Schema | false =>
    isSchema(named) && Object.fromEntries(Object.entries(named).map(([name, each]) => [name, simplified(each)]))
  const kept = {
    type: types.every((each) => TYPES.includes(each)) && (types.length === 1 ? types[0] : [...new Set(types)]),
    description: typeof description === 'string' && description,
    enum: Array.isArray(schema.enum) && schema.enum.length > 0 && schema.enum,
    properties: eachOf(schema.properties),
    required: Array.isArray(required) && required.filter((name) => typeof name === 'string'),
    items: types.includes('array') && simplified(items),
    anyOf: Array.isArray(choices) && choices.map(simplified),
    allOf: Array.isArray(schema.allOf) && schema.allOf.map(simplified),
    $ref: typeof $ref === 'string' && $ref.startsWith('#') && $ref,
    $defs: eachOf(schema.$defs),
    definitions: eachOf(schema.definitions),
  }
  return Object.fromEntries(Object.entries(kept).filter(([, value]) => value !== false))
}
