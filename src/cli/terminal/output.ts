import { printable } from './printable.ts'

/** Says something to the person, apart from the output that a script reads. */
export function tell(text: string): void {
  process.stderr.write(`${printable(text)}\n`)
}
