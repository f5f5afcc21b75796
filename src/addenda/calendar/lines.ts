/** The unfolded lines of one component, such as an event. */
export type Lines = string[]

export interface Property {
  parameters: string
  value: string
}

const CONTENT_LINE = /^[\w-]+((?:;(?:"[^"]*"|[^":])*)?):(.*)$/s

export function propertiesOf(lines: Lines, name: string): Property[] {
  return lines
    .filter((line) => line.startsWith(`${name}:`) || line.startsWith(`${name};`))
    .map((line) => {
      const [, parameters = '', value = ''] = CONTENT_LINE.exec(line) ?? []
      return { parameters, value: value.trim() }
    })
}

export const propertyOf = (lines: Lines, name: string): string | undefined => propertiesOf(lines, name)[0]?.value

export const textOf = (lines: Lines, name: string): string | undefined =>
  propertyOf(lines, name)
    ?.replace(/\\([,;\\n])/gi, (_, mark: string) => (/n/i.test(mark) ? '\n' : mark))
    .trim()
