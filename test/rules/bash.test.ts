import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import type { FoundPart } from '../../src/rules/found-part.ts'
import { partsOf } from '../../src/rules/subjects.ts'
import { tempDir } from '../support/runtime.ts'

// Real bash runs random lines, in which the only programs are wrappers and two that note their arguments. No line has a
// slash, a dot or a tilde in a path, so none reaches out of its folder. RULES_FUZZ_LINES asks for more lines.

const LINES = Number(process.env.RULES_FUZZ_LINES ?? 400)
const SEED = Number(process.env.RULES_FUZZ_SEED ?? 1)
const REAL = ['bash', 'sh', 'env', 'nice', 'timeout', 'xargs', 'find']

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`
const fill = (shapes: string[], ...parts: fc.Arbitrary<string>[]) =>
  fc
    .tuple(fc.constantFrom(...shapes), ...parts)
    .map(([shape, ...texts]) =>
      shape.replace(/%(q?)(\d)/g, (_, quote, index) => (quote ? quoted(texts[index]) : texts[index])),
    )

const { line } = fc.letrec<{ word: string; command: string; line: string }>((tie) => ({
  word: fc.oneof(
    { depthSize: 'small', maxDepth: 3 },
    fc.constantFrom(
      ...String.raw`a zz -x 'a;b' "a|b" a\;b '' "'" \" $'a\tb' $'\x7a\172' $'\'' "\$a" "\a" a#b {} {a} a=b $v "$v" {a,b} a* ? [a] $ a$ ! ] }`.split(
        ' ',
      ),
    ),
    fill(
      [
        '$(%0)',
        '"$(%0)"',
        '`%0`',
        '"`%0`"',
        '<(%0)',
        '%q0',
        '"a $( %0 ) b"',
        `\${v:-$(%0)}`,
        `\${v:-%q0}`,
        '$(( $(%0) ))',
      ],
      tie('line'),
    ),
  ),
  command: fill(
    [
      '%0 %1',
      '%0 %1 %2',
      '%0',
      'CI=%1 %0',
      '%0 %1 >f',
      '>>g %0 2>&1',
      '%0 &>h',
      '%0 >%1',
      '%0 <<<%1',
      'v=%1',
      '%0 # %1\n',
    ],
    fc.oneof(
      fc.constantFrom('aa', 'zz', '\\zz', 'z""z', "'aa'", "$'z\\x7a'"),
      fill(
        [
          'env %0',
          'env CI=1 %0',
          'nice -n 1 %0',
          'timeout 5 %0',
          'command %0',
          'time %0',
          '! %0',
          'xargs %0',
          'echo q | xargs -I{} %0',
        ],
        fc.constantFrom('aa', 'zz'),
      ),
    ),
    tie('word'),
    tie('word'),
  ),
  line: fc.oneof(
    { depthSize: 'small', maxDepth: 3 },
    tie('command'),
    fill(
      [
        ...[
          '%0; %1',
          '%0 && %1',
          '%0 || %1',
          '%0 | %1',
          '%0 & %1',
          '%0\n%1',
          '( %0 )',
          '{ %0; } >f',
          'cd d; %0',
          '(cd d); %0',
        ],
        ...['if %0; then %1; fi', 'for v in a zz; do %0; done', 'case a in a) %0;; (b) %1;; esac', '[[ -n $(%0) ]]'],
        ...['aa <<E\n$(%0)\nE\n%1', "aa <<'E'\n%0\nE\n%1", 'aa <<-E\n\t%0\n\tE\n%1', 'aa <<E; %1\n%0\nE\n'],
        ...['bash -c %q0', 'sh -c %q0', 'find d -exec zz {} \\; ; %0'],
      ],
      tie('line'),
      tie('line'),
    ),
  ),
}))

/** Slips at random places, since two parsers differ where a line is odd. */
const slipped = fc
  .tuple(
    line,
    fc.array(fc.tuple(fc.nat(), fc.constantFrom(...'\'"\\`$(){}#;&|<>\n =![]', '\\\n', '', ' zz ')), { maxLength: 2 }),
  )
  .map(([text, slips]) =>
    slips.reduce(
      (now, [at, slip]) => now.slice(0, at % now.length) + slip + now.slice((at % now.length) + (slip ? 0 : 1)),
      text,
    ),
  )

/** Gives a function that makes a stage for one line. Each has its own, since a job in the background may outlive it. */
function stages() {
  const dir = realpathSync(tempDir())
  const bin = join(dir, 'bin')
  mkdirSync(bin)
  for (const name of REAL)
    symlinkSync(['/usr/bin', '/bin'].map((folder) => join(folder, name)).find(existsSync) ?? '', join(bin, name))
  for (const name of ['aa', 'zz'])
    writeFileSync(join(bin, name), `#!/bin/sh\nprintf '%s\\0' ${name} "$@" > "$LOG/$$"\n`, { mode: 0o755 })
  return (number: number) => {
    const [workdir, log] = ['work', 'log'].map((name) => join(dir, `${name}${number}`))
    for (const folder of [join(workdir, 'd'), log]) mkdirSync(folder, { recursive: true })
    function run(command: string) {
      const env = { PATH: bin, HOME: workdir, LOG: log }
      spawnSync(join(bin, 'bash'), ['--norc', '-c', command], { cwd: workdir, env, input: '', timeout: 10_000 })
      const ran = readdirSync(log).map((name) => readFileSync(join(log, name), 'utf8').split('\0').slice(0, -1))
      const written = readdirSync(workdir, { recursive: true, encoding: 'utf8' }).filter((name) => name !== 'd')
      return { ran: ran.filter(({ length }) => length > 0), written }
    }
    return { workdir, run }
  }
}

const escaped = (text: string) =>
  text.replace(/[^\w]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)

function foresees(part: FoundPart, argv: string[]): boolean {
  if (part.kind !== 'command') return false
  const words = part.words.map((word) =>
    typeof word === 'string' ? `${escaped(word)}\0` : `(?:${escaped(word.prefix)}[^\0]*\0)*`,
  )
  if (part.runsArguments && part.words.includes(argv[0])) return true
  return new RegExp(`^${words.join('')}$`).test(`${argv.join('\0')}\0`)
}

test.skipIf(!existsSync('/bin/bash'))(
  'whatever bash runs or writes was found in the line, or the line was said to be unreadable',
  { timeout: 60_000 + LINES * 100 },
  async () => {
    const stageFor = stages()
    const missed: unknown[] = []
    let commandsRun = 0
    for (const [number, command] of (await fc.sample(slipped, { numRuns: LINES, seed: SEED })).entries()) {
      const { workdir, run } = stageFor(number)
      const parts = partsOf({ command, workdir })
      if (parts.some(({ doubt }) => doubt)) continue
      const { ran, written } = run(command)
      commandsRun += ran.length
      const unforeseen = [
        ...ran.filter((argv) => !parts.some((part) => foresees(part, argv))),
        ...written.filter((path) => !parts.some((part) => part.kind === 'write' && part.path === path)),
      ]
      if (unforeseen.length > 0) missed.push(JSON.stringify({ command, unforeseen }))
    }
    if (process.env.RULES_FUZZ_LINES) console.log(`Bash ran ${commandsRun} commands.`)
    expect(missed).toEqual([])
    // Calling everything unreadable would be no reading at all.
    expect(commandsRun).toBeGreaterThan(LINES / 3)
  },
)
