import type { Word } from '../core/actions/rulings.ts'

// What some well-known programs do with their arguments. Any other is trusted with whatever its pattern lets it have.

export const textOf = (word: Word): string => (typeof word === 'string' ? word : word.text)

/** Case is ignored, since many disks ignore it. */
export const programName = (word: string): string => word.slice(word.lastIndexOf('/') + 1).toLowerCase()

export const mayBeOption = (word: Word): boolean =>
  typeof word === 'string' ? word.startsWith('-') : word.prefix === '' || word.prefix.startsWith('-')

const setOf = (names: string): ReadonlySet<string> => new Set(names.split(' '))

interface Wrapper {
  /** Its options that stand alone, and those that take the next word. */
  flags?: RegExp
  valued?: RegExp
  /** How many words it takes before the command. */
  operands?: number
  /** It changes what the command can do, so it needs a rule of its own too. */
  needsRule?: true
}

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    builtin: {},
    command: { flags: /^-p$/ },
    exec: {},
    nohup: {},
    time: { flags: /^-[pv]$/ },
    env: { flags: /^(?:-i|--ignore-environment)$/, valued: /^(?:-u|--unset)$/ },
    nice: { flags: /^-n?\d+$/, valued: /^-n$/ },
    stdbuf: { flags: /^-[ioe]\w+$/, valued: /^-[ioe]$/ },
    timeout: {
      flags: /^(?:-v|--foreground|--preserve-status|--(?:signal|kill-after)=.+)$/,
      valued: /^-[sk]$/,
      operands: 1,
    },
    xargs: {
      flags: /^(?:-[0rtx]+|-[nPLdI].+|--null|--no-run-if-empty|--max-(?:args|procs)=\d+)$/,
      valued: /^-[nPLdI]$/,
    },
    sudo: { flags: /^-[EHn]+$/, valued: /^-[ug]$/, needsRule: true },
    doas: { flags: /^-n$/, valued: /^-u$/, needsRule: true },
    busybox: { needsRule: true },
    setsid: { flags: /^-[fw]$/, needsRule: true },
  } satisfies Record<string, Wrapper>),
)

export interface Unwrapped {
  /** The command that it runs. Empty if it runs none, and undefined if its options are not understood. */
  inner: Word[] | undefined
  assignments: string[]
  needsRule: boolean
}

/** What a program that only starts another one starts. Undefined for any other program. */
export function unwrap(name: string, args: readonly Word[]): Unwrapped | undefined {
  const wrapper = WRAPPERS.get(name)
  const isLookUp = name === 'command' && (args[0] === '-v' || args[0] === '-V')
  if (!wrapper || isLookUp) return undefined
  const { flags, valued, operands = 0, needsRule = false } = wrapper
  const unread = { inner: undefined, assignments: [], needsRule: true }
  let at = 0
  for (let word = args[at]; typeof word === 'string' && word.startsWith('-'); word = args[at]) {
    at += valued?.test(word) ? 2 : 1
    if (word === '--') break
    if (!valued?.test(word) && !flags?.test(word)) return unread
  }
  at += operands
  const own = args.slice(0, at)
  if (!own.every((word) => typeof word === 'string')) return unread
  const assignments: string[] = []
  const takesAssignments = name === 'env' || name === 'sudo'
  for (let word = args[at]; takesAssignments && typeof word === 'string' && word.includes('='); word = args[++at])
    assignments.push(word)
  const inner = args.slice(at)
  return { inner: name === 'xargs' ? withInputOfXargs(own, inner) : inner, assignments, needsRule }
}

function withInputOfXargs(options: readonly string[], command: Word[]): Word[] {
  const marks = options.flatMap((option, index) =>
    option.startsWith('-I') ? [option.slice(2) || options[index + 1]] : [],
  )
  const filled = marks.reduce((words, mark = '') => withPlaceholder(words, mark), command)
  return command.length === 0 ? [] : [...filled, { text: '…', prefix: '' }]
}

const withPlaceholder = (words: readonly Word[], mark: string): Word[] =>
  words.map((word) => (textOf(word).includes(mark) ? { text: textOf(word), prefix: '' } : word))

/** The commands after each `-exec` of a `find`. */
export function commandsOfFind(args: readonly Word[]): Word[][] {
  const commands: Word[][] = []
  let open: Word[] | undefined
  for (const word of args) {
    if (word === ';' || (word === '+' && open?.at(-1) === '{}')) open = undefined
    else if (open) open.push(word)
    else if (/^-(?:exec|ok)(?:dir)?$/.test(textOf(word))) {
      open = []
      commands.push(open)
    }
  }
  return commands.map((words) => withPlaceholder(words, '{}'))
}

export const SHELLS = setOf('bash sh dash ash ksh zsh')

/** What the parser reads as bash does, and another shell may not. */
export function isReadOtherwise(shell: string, script: string): boolean {
  if (shell === 'bash') return false
  return (
    /\$['"[]|&>|\[\[|\(\(|\+=|\]=|\{\w+\}[<>]/.test(script) || (shell === 'zsh' && /[$(]|(?:^|\s)=|>!/.test(script))
  )
}

/** Where a shell gets its commands: from this word, from a script's file, or from where nobody can see them. */
export function sourceOfShell(args: readonly Word[]): { script: Word } | 'file' | 'unseen' {
  let hasScript = false
  for (const [index, word] of args.entries()) {
    const isOption = typeof word === 'string' && /^(?:-[celnuvx]+o?|-o|--norc|--noprofile|--login)$/.test(word)
    if (isOption) hasScript ||= /^-\w*c/.test(word)
    else if (word === 'pipefail' && /^-\w*o$/.test(textOf(args[index - 1] ?? ''))) continue
    else if (word === '--version') return 'file'
    else if (typeof word !== 'string' || /^[-+]/.test(word)) return 'unseen'
    else if (hasScript) return { script: word }
    else return /(?:^|\/)(?:dev|proc)\//.test(word) ? 'unseen' : 'file'
  }
  return 'unseen'
}

/** These run a command too, but each in a way of its own. */
const RUNNERS = setOf(
  'npx bunx pnpx uvx watch parallel flock strace ltrace ionice taskset chrt chroot unshare nsenter script su runuser ssh ' +
    'docker podman kubectl fish csh tcsh pwsh xvfb-run caffeinate entr cross-env dotenv concurrently hyperfine',
)
const RUNNING_SUBCOMMANDS = new Map([
  ...['npm', 'pnpm', 'yarn', 'bun', 'bundle'].map((name) => [name, setOf('exec x dlx')] as const),
  ...['uv', 'poetry', 'pipenv', 'conda'].map((name) => [name, setOf('run')] as const),
  ['git', setOf('bisect submodule rebase filter-branch difftool')],
])

export const runsArguments = (name: string, args: readonly Word[]): boolean =>
  RUNNERS.has(name) || SHELLS.has(name) || args.some((word) => RUNNING_SUBCOMMANDS.get(name)?.has(textOf(word)))

/** Builtins that run text as commands, or change what a later command means. Most evaluate `a[$(…)]` in a name. */
const UNREADABLE_BUILTINS = setOf(
  '. source eval trap alias hash enable shopt let declare typeset local readonly unset mapfile readarray getopts ' +
    'compgen complete bind fc jobs',
)

/** Bash rewrites `$(>f ! x)` as `$(! x >f)`, where such a word is no longer a program's name. */
const KEYWORDS = setOf('! { } [[ if then elif else fi for while until do done case esac select function coproc')

/** Interpreters, with their options that take a program's text. */
const INLINE_CODE = new Map([
  ['node', /^(?:-[ep]+$|--(?:eval|print)|(?:--[\w-]+=)?data:)/],
  ['bun', /^(?:-[ep]$|--(?:eval|print))/],
  ['deno', /^eval$/],
  ['python', /^-[A-Za-z]*c/],
  ['perl', /^-\w*[eEM]/],
  ['ruby', /^-\w*e/],
  ['php', /^-[rBRE]/],
])

/** Options that name a program to run. */
const NAMES_PROGRAM = new Map([
  ['rg', /^--(?:pre|hostname-bin)(?:=|$)/],
  ['sort', /^--co/],
  ['tar', /^(?:-I|--(?:to-com|use-comp|checkpoint-a|rsh-c|info-s|new-vol))/],
  ['npm', /^--(?:script-s|node-o|userconfig|globalconfig)/],
  ['git', /^(?:--(?:config-env|exec|upload-pack|receive-pack|open-files)|-O)/],
])

/** Options with which a program that usually reads writes. */
const WRITES = new Map([
  ['find', /^-(?:delete|fprint|fls)/],
  ['git', /^--output(?:=|$)/],
  ['sort', /^(?:-[a-zA-Z]*o|--o)/],
  ['sed', /^(?:-[a-zA-Z]*i|--i)/],
])

const SED_ADDRESS = String.raw`(?:\d+|\$|/(?:[^/\\[\n]|\\.|\[[^\]/[\n]+\])*/)`
const sedField = (mark: string): string => String.raw`(?:[^${mark}\\[\n]|\\.|\[[^\]${mark}[\n]+\])*[${mark}]`
const SED_REPLACEMENT = ['/', '|', '#']
  .map((mark) => `s[${mark}]${sedField(mark)}${sedField(mark)}[gIip\\d]*`)
  .join('|')
/** Printing, deleting and replacing. Among sed's other commands, `e` runs one and `w` writes a file. */
const PLAIN_SED = new RegExp(
  `^(?:(?:${SED_ADDRESS}(?:,(?:${SED_ADDRESS}|\\+\\d+))?)?(?:[pdq=]|${SED_REPLACEMENT})(?:; *|$))+$`,
)

function isPlainSed(args: readonly Word[]): boolean {
  const isOption = (word: Word): boolean => textOf(word).startsWith('-')
  if (
    !args.filter(isOption).every((word) => /^(?:-[nErsuz]*(?:e|i(?:\.\w+)?)?|--quiet|--in-place)$/.test(textOf(word)))
  )
    return false
  const given = args.filter((_, index) => /^-[nErsuz]*e$/.test(textOf(args[index - 1] ?? '')))
  const scripts = given.length > 0 ? given : args.filter((word) => word !== '' && !isOption(word)).slice(0, 1)
  return scripts.every((script) => typeof script === 'string' && PLAIN_SED.test(script))
}

function hasInlineCode(name: string, args: readonly Word[]): boolean {
  const option = INLINE_CODE.get(name.replace(/[\d.]+$/, ''))
  if (!option) return false
  for (const [index, word] of args.entries()) {
    if (typeof word !== 'string') return mayBeOption(word)
    if (word === '-' || word.startsWith('/dev/') || option.test(word)) return true
    // What follows a script or a module is its own. A word after an option may be only that option's value.
    const before = textOf(args[index - 1] ?? '')
    if (!word.startsWith('-') && (before === '-m' || !before.startsWith('-'))) return false
  }
  // With no script, it reads one from its input.
  return args.every((word) => /^-(?!-(?:version|help|test)$|[vVh]$)/.test(textOf(word)))
}

/** `git -c` can set an alias or a pager. After the subcommand, `-c` is something else. */
function setsGitConfig(args: readonly Word[]): boolean {
  for (const [index, word] of args.entries()) {
    if (typeof word !== 'string' || word === '-c') return true
    if (!word.startsWith('-') && !/^(?:-C|--git-dir|--work-tree|--namespace)$/.test(textOf(args[index - 1] ?? '')))
      break
  }
  return false
}

const isPlainName = (word: Word): boolean => typeof word === 'string' && /^[a-z][a-z\d]*$/.test(word) && word !== 'path'

/** Builtins that are plain enough with these arguments. With others they set variables or options. */
const IS_PLAIN_WITH = new Map<string, (args: readonly Word[]) => boolean>([
  ['set', (args) => args.every((word) => /^(?:[-+][euxv]*o?|pipefail)$/.test(textOf(word)))],
  ['read', (args) => args.every((word) => word === '-r' || isPlainName(word))],
  ['printf', ([format = '']) => !mayBeOption(format) || format === '--'],
  ['wait', (args) => args.every((word) => !mayBeOption(word) || textOf(word) === '$!')],
  ['test', isPlainTest],
  ['[', isPlainTest],
])

/** `-v 'a[$(…)]'` runs a command, and a variable could bring that in. Quoted, and after an operator, it cannot. */
function isPlainTest(args: readonly Word[]): boolean {
  const isOneWord = (word: Word): boolean => /^"[^"@]*"$/.test(textOf(word))
  const isOperator = (word: Word | undefined): boolean =>
    typeof word === 'string' && /^(?:!?==?|-[a-z]{2}|\])$/.test(word)
  return args.every((word, index) => {
    if (typeof word === 'string') return word !== '-v' && word !== '-R'
    return !mayBeOption(word) || (isOneWord(word) && (index === args.length - 1 || isOperator(args[index + 1])))
  })
}

/** Why nobody can tell what this command runs, if that is so. */
export function doubtAbout(name: string, args: readonly Word[]): string | undefined {
  if (UNREADABLE_BUILTINS.has(name) || IS_PLAIN_WITH.get(name)?.(args) === false)
    return `${name} can run text as commands, or change what they mean`
  if (KEYWORDS.has(name)) return `bash may take ${name} for a keyword`
  if (hasInlineCode(name, args)) return `${name} is given code that is not shell`
  if (name === 'sed' && !isPlainSed(args)) return 'its sed script does more than print, delete or replace'
  const mayRun = (word: Word): boolean =>
    typeof word === 'string' ? /system|getline|@|(?:^|[^|])\|(?!\|)/.test(word) : mayBeOption(word)
  if (/^[gmn]?awk$/.test(name) && args.some(mayRun)) return 'its awk program may run commands'
  if (name === 'find' && args.some((word) => typeof word !== 'string' && mayBeOption(word)))
    return 'a word that is not written out may be -exec'
  const option = NAMES_PROGRAM.get(name)
  if ((option && args.some((word) => option.test(textOf(word)))) || (name === 'git' && setsGitConfig(args)))
    return 'one of its options can name a program to run'
  return undefined
}

export const writesByOption = (name: string, args: readonly Word[]): boolean =>
  args.some((word) => WRITES.get(name)?.test(textOf(word)))

const WRITERS = setOf('cp mv rm rmdir ln tee touch truncate install rsync dd chmod chown unlink shred patch mkdir')

/** Whether it changes the files that it names. */
export const writesFiles = (name: string, args: readonly Word[]): boolean =>
  WRITERS.has(name) || writesByOption(name, args)

const HARMLESS_VARIABLE =
  /^(?:CI|NODE_ENV|NO_COLOR|FORCE_COLOR|TZ|LANG|LC_ALL|COLUMNS|DEBUG|RUST_(?:LOG|BACKTRACE)|PYTHON(?:UNBUFFERED|DONTWRITEBYTECODE))$/
const POWERFUL_VARIABLE =
  /PATH$|^(?:LD|DYLD|BASH|GIT|SSH|NPM_CONFIG|PERL|RUBY|PYTHON|XDG|LESS)|OPT|FLAGS|PAGER|EDITOR|VISUAL|SHELL|COMMAND|CMD|CONFIG|RANDOM|^(?:ENV|IFS|HOME|ZDOTDIR|PS\d|CC|SECONDS|(?:OLD)?PWD|(?:GLOB|EXEC)IGNORE|POSIXLY_CORRECT)$/i

/** What setting a variable can do to the commands after it. A small name that no program gets is the script's own. */
export function reachOfVariable(name: string, isExported: boolean): 'none' | 'some' | 'any' {
  if (HARMLESS_VARIABLE.test(name)) return 'none'
  if (!isExported && isPlainName(name) && !name.endsWith('path')) return 'none'
  return POWERFUL_VARIABLE.test(name) || !/^\w+$/.test(name) ? 'any' : 'some'
}
