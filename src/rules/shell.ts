import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { isAbsolute, resolve } from 'node:path'
import type * as bash from 'unbash'
import type { UnknownWord, Word } from '../core/actions/rulings.ts'
import { fromFolder, isWithin, realPath } from '../paths.ts'
import {
  filePart,
  HOLDS_SECRETS,
  LONGEST_PATH,
  MAY_HOLD_SECRETS,
  NAMES_COMMANDS,
  RUNS_COMMANDS,
  unknownFile,
} from './files.ts'
import type { FoundPart } from './found-part.ts'
import { Globs } from './globs.ts'
import * as programs from './programs.ts'
import { programName, textOf } from './programs.ts'
import { evaluatesVariables, wordOf } from './words.ts'

const LONGEST_COMMAND = 200_000
const MOST_WORDS = 2000
/** Counted before parsing, which takes far longer for each that is inside another. */
const MOST_EXPANSIONS = 500
/** Of wrappers, shells and substitutions inside each other. The parser reads each level's text anew. */
const MOST_DEPTH = 10
const MOST_FOLDERS = 8
const NO_FILE = /^\/dev\/(?:null|stdout|stderr|stdin)$/
const LOOPS = new Set(['For', 'While', 'Select', 'ArithmeticFor', 'Function'])

let loaded: typeof bash | undefined

/** It loads with the first command. Not by `import()`, whose wait a virtual clock would take for a step that hangs. */
function parser(): typeof bash {
  loaded ??= createRequire(import.meta.url)('unbash') as typeof bash
  return loaded
}

interface Place {
  /** With its links followed. */
  workdir: string
  /** Where the command starts. */
  cwd: string
}

/** Every command that a command line may run, and every file that it may redirect or name. */
export function partsOfCommand(command: string, place: Place): FoundPart[] {
  const reader = new ShellReader(place)
  try {
    if (command.length > LONGEST_COMMAND) throw new RangeError()
    reader.readScript(command)
  } catch (error) {
    // Its own limits, and that of the stack.
    if (!(error instanceof RangeError)) throw error
    reader.doubt(command, 'it is too long or too deeply nested to read')
  }
  return reader.parts
}

/** It visits every node, so that a construct which it doesn't know still shows the commands inside it. */
class ShellReader {
  readonly parts: FoundPart[] = []
  readonly #workdir: string
  /** Where the shell may be by now, since any `cd` may have failed or been in a subshell. Undefined if anywhere. */
  #folders: string[] | undefined
  readonly #globs = new Globs()
  #wordCount = 0
  #depth = 0
  #loopDepth = 0

  constructor({ workdir, cwd }: Place) {
    this.#workdir = workdir
    this.#folders = [cwd]
    if (!isWithin(workdir, realPath(cwd)))
      this.#addCommand(['cd', cwd], { caution: 'it starts outside the working folder' })
  }

  doubt(text: string, doubt: string): void {
    this.parts.push({ kind: 'command', words: [], text, doubt })
  }

  readScript(script: string): void {
    if ((script.match(/[$<>][({[]/g)?.length ?? 0) > MOST_EXPANSIONS) throw new RangeError()
    if (/[^\P{Cc}\n\t]/u.test(script)) this.doubt(script, 'it has control characters')
    // Bash joins such lines before it reads anything, also in the middle of an operator or a here-document's end.
    if (/\S\\\n/.test(script)) this.doubt(script, 'a word of it goes on in the next line')
    this.#visit(parser().parse(script), script)
  }

  #visit(node: bash.SyntaxNode, outerSource: string): void {
    const source = node.type === 'Script' ? (node.source ?? outerSource) : outerSource
    const doubt = doubtAboutSyntax(node)
    if (doubt) this.doubt(source.slice(node.pos, node.end) || source, doubt)
    const isLoop = LOOPS.has(node.type)
    const foldersBefore = this.#folders
    const partsBefore = this.parts.length
    const isNested = node.type === 'Script' || node.type === 'ParameterExpansion'
    if (isNested && ++this.#depth > MOST_DEPTH) throw new RangeError()
    if (isLoop) this.#loopDepth++
    if (node.type === 'Redirect') this.#redirect(node)
    else if (node.type === 'For' || node.type === 'Select') {
      this.#assign(node.name.value, node.name.text, false)
      const { wordlist = [] } = node
      this.#count(wordlist.length)
      this.parts.push(...this.#mentionsIn(wordlist.map(wordOf), false))
    }
    parser().forEachChild(node, (child) => this.#visit(child, source))
    if (node.type === 'Command') this.#simpleCommand(node)
    if (isLoop) this.#loopDepth--
    if (isNested) this.#depth--
    // The loop's next round starts from wherever this one ended.
    if (isLoop && this.#folders !== foldersBefore && this.parts.slice(partsBefore).some(isRedirection))
      this.doubt(source.slice(node.pos, node.end), 'it changes its folder in a loop')
  }

  #simpleCommand({ name, prefix, args }: bash.Command): void {
    const isExport = name?.value === 'export'
    for (const node of [...prefix, ...(isExport ? args : [])]) {
      if (node.type !== 'Assignment') continue
      if (node.index || node.value.type === 'ArrayValue') this.doubt(node.text, 'it sets an array')
      else this.#assign(node.name, node.text, name !== undefined)
    }
    if (!name) return
    const words = [name, ...args].map((node) => (node.type === 'Word' ? wordOf(node) : node.text))
    if (isExport && args.length > 0 && args.every(({ type }) => type === 'Assignment'))
      this.#addCommand(words, { needsNoRule: true })
    else this.#command(words)
  }

  #assign(name: string, text: string, isExported: boolean): void {
    const reach = programs.reachOfVariable(name, isExported)
    if (reach === 'none') return
    const word =
      /[$`]/.test(text) || text === name ? { text, prefix: '' } : text.replace(/^([^=]*=)(["'])(.*)\2$/, '$1$3')
    this.#addCommand([word], { doubt: reach === 'any' ? `${name} can change what a command runs` : undefined })
  }

  #addCommand(
    words: Word[],
    marks: Partial<Pick<FoundPart, 'doubt' | 'caution' | 'needsNoRule' | 'runsArguments'>>,
  ): void {
    this.#count(words.length)
    this.parts.push({ kind: 'command', words, text: words.map(textOf).join(' '), ...marks })
  }

  #count(words: number): void {
    this.#wordCount += words
    if (this.#wordCount > MOST_WORDS) throw new RangeError()
  }

  #command(words: Word[]): void {
    if (++this.#depth > MOST_DEPTH) throw new RangeError()
    const [program = '', ...args] = words
    if (typeof program !== 'string')
      this.#addCommand(words, { doubt: "its program's name is not written out", runsArguments: true })
    else if (!this.#readWrapper(program, args) && !this.#readShell(program, args)) this.#readProgram(program, args)
    this.#depth--
  }

  #readWrapper(program: string, args: Word[]): boolean {
    const unwrapped = programs.unwrap(programName(program), args)
    if (!unwrapped) return false
    const { inner, assignments, needsRule } = unwrapped
    const words = [program, ...args]
    if (!inner) this.#addCommand(words, { doubt: `the options of ${program} are not understood`, runsArguments: true })
    else this.#addCommand(words, needsRule || inner.length === 0 ? {} : this.#marksOfWrapper(program))
    for (const text of assignments) this.#assign(text.slice(0, text.indexOf('=')), text, true)
    if (inner?.length) this.#command(inner)
    return true
  }

  /** `./env` may be anything. */
  #marksOfWrapper(program: string): { needsNoRule?: true } {
    return /^(?:(?:\/usr)?\/bin\/)?[a-z]+$/.test(program) ? { needsNoRule: true } : {}
  }

  #readShell(program: string, args: Word[]): boolean {
    const name = programName(program)
    const source = programs.SHELLS.has(name) ? programs.sourceOfShell(args) : 'file'
    if (source === 'file') return false
    const words = [program, ...args]
    if (source === 'unseen') {
      this.#addCommand(words, { doubt: `${name} gets commands that are not written out`, runsArguments: true })
      return true
    }
    const script = textOf(source.script)
    const isOdd = programs.isReadOtherwise(name, script)
    this.#addCommand(
      words,
      isOdd ? { doubt: `${name} may read it otherwise than bash` } : this.#marksOfWrapper(program),
    )
    this.readScript(script)
    return true
  }

  #readProgram(program: string, args: Word[]): void {
    const name = programName(program)
    const words = [program, ...args]
    if (name === 'cd' || name === 'pushd' || name === 'popd') {
      this.#addCommand(words, { caution: this.#changeFolder(name === 'cd' ? args : []) })
      return
    }
    if (this.#wordCount + words.length > MOST_WORDS) throw new RangeError()
    const mentions = this.#mentionsIn(args, programs.writesFiles(name, args))
    this.#addCommand(words, {
      doubt: name === 'export' ? 'what it sets is not written out' : programs.doubtAbout(name, args),
      caution: this.#cautionAbout(program, args) ?? mentions.find(({ caution }) => caution)?.caution,
      runsArguments: programs.runsArguments(name, args) || undefined,
    })
    this.parts.push(...mentions)
    if (name === 'eval' && args.every((word) => typeof word === 'string')) this.readScript(args.join(' '))
    if (name !== 'find') return
    if (args.includes('-execdir') || args.includes('-okdir')) this.#folders = undefined
    for (const command of programs.commandsOfFind(args)) if (command.length > 0) this.#command(command)
  }

  #cautionAbout(program: string, args: readonly Word[]): string | undefined {
    const name = programName(program)
    const hasMoved = this.#folders?.length !== 1 || this.#folders.some((folder) => realPath(folder) !== this.#workdir)
    if (hasMoved && program.includes('/') && !isAbsolute(program)) return 'its program is found from another folder'
    // A pattern for `sed -i *` does mean it.
    const writesUnseen = programs.writesByOption(name, name === 'sed' && /^-i/.test(textOf(args[0] ?? '')) ? [] : args)
    if (writesUnseen) return 'one of its options writes or deletes files'
    if (programs.writesFiles(name, args) && args.some((word) => RUNS_COMMANDS.test(textOf(word)))) return NAMES_COMMANDS
    const isSecret = (word: Word): boolean =>
      textOf(word)
        .split(/[=:]/)
        .some((piece) => HOLDS_SECRETS.test(piece))
    return args.some(isSecret) ? MAY_HOLD_SECRETS : undefined
  }

  /** Gives a caution if it may lead out of the working folder. */
  #changeFolder(args: readonly Word[]): string | undefined {
    const [target] = args
    const isKnown =
      args.length === 1 && typeof target === 'string' && !target.startsWith('-') && target.length < LONGEST_PATH
    const reached =
      isKnown && this.#loopDepth === 0 ? this.#folders?.map((folder) => resolve(folder, target)) : undefined
    const before = this.#folders ?? []
    const all = [...new Set([...before, ...(reached ?? [])])]
    this.#folders = reached && all.length <= MOST_FOLDERS ? all : undefined
    const staysInside = reached?.every((folder) => isWithin(this.#workdir, realPath(folder)))
    return staysInside ? undefined : 'it may lead out of the working folder'
  }

  #redirect({ operator, target, descriptor }: bash.Redirect): void {
    this.#count(1)
    if (descriptor?.type === 'FileDescriptorVariable') this.#assign(descriptor.name, descriptor.name, false)
    if (!target) return
    const word = wordOf(target)
    const isDescriptor = operator.endsWith('&') && /^(?:\d+-?|-)$/.test(target.text)
    if (isDescriptor || NO_FILE.test(textOf(word))) return
    // Bash expands the word after `>&` a second time, and reads `>&-x` as `>&- x`.
    if (operator.endsWith('&') && !/^[\w./][\w./-]*$/.test(target.text))
      this.doubt(operator + target.text, 'bash may take its target for something else than a file')
    const kinds =
      operator === '<>' ? (['read', 'write'] as const) : ([operator.startsWith('<') ? 'read' : 'write'] as const)
    // The command inside is a part of its own.
    if (target.parts?.length === 1 && target.parts[0]?.type === 'ProcessSubstitution') return
    for (const kind of kinds) {
      const files = this.#files(kind, word) ?? [
        unknownFile(kind, target.text, 'which file that is, is not written out'),
      ]
      for (const file of files) {
        const isOwnRead = file.kind === 'read' && file.path !== file.absolutePath && !file.caution
        this.parts.push({ ...file, text: `${operator} ${file.text}`, needsNoRule: isOwnRead || undefined })
      }
    }
  }

  /** The files that these words name, outright or by a glob. */
  #mentionsIn(args: readonly Word[], isWritten: boolean): FoundPart[] {
    return args.flatMap((word) => {
      const path = typeof word === 'string' ? word.replace(/^[\w-]+=/, '') : word
      if (textOf(path).startsWith('-') || /^$|\n/.test(textOf(path)) || textOf(path).length > 255) return []
      const paths = typeof path === 'string' ? [path] : this.#expand(path)
      return (isWritten ? (['read', 'write'] as const) : (['read'] as const)).flatMap((kind) => {
        const files = paths
          ?.flatMap((each) => this.#files(kind, each) ?? [])
          .filter((file) => kind === 'write' || (file.kind === 'read' && existsSync(file.absolutePath)))
        return (files ?? [unknownFile(kind, textOf(path), 'it stands for too many files to look at')]).map(
          (file): FoundPart => ({ ...file, needsNoRule: true, isMention: true }),
        )
      })
    })
  }

  /** Of a word with a variable, only the folder that it starts with is known. Undefined if it names too many files. */
  #expand({ text, prefix }: UnknownWord): string[] | undefined {
    if (/[$`(]/.test(text)) return prefix.includes('/') ? [prefix.slice(0, prefix.lastIndexOf('/') + 1)] : []
    const found = (this.#folders ?? [this.#workdir]).map((folder) => this.#globs.expand(text, folder))
    return found.every((paths) => paths !== undefined) ? found.flat() : undefined
  }

  /** The files that a word may name; undefined if it may be any. */
  #files(kind: 'read' | 'write', word: Word): FoundPart[] | undefined {
    const path = typeof word === 'string' ? word : /^~\/[\w./-]*$/.test(word.text) && homedir() + word.text.slice(1)
    if (path === false) return undefined
    // These name what the command's own process has open, and this process would find its own there.
    if (/^\/+(?:proc\/|dev\/fd\/)/.test(path)) return undefined
    const folders = isAbsolute(path) ? [''] : this.#folders
    return folders?.map((folder) => filePart(kind, fromFolder(folder, path), this.#workdir))
  }
}

const isRedirection = ({ kind, isMention }: FoundPart): boolean => kind !== 'command' && !isMention

function doubtAboutSyntax(node: bash.SyntaxNode): string | undefined {
  if (node.type === 'Script' && node.errors?.length) return `it is not valid shell (${node.errors[0]?.message})`
  if (node.type === 'Function') return 'it defines a function, which can stand in for any program'
  if (node.type === 'Coproc') return 'it starts a coprocess'
  if (node.type === 'HereDoc' && !node.closing) return 'its here-document has no end'
  const isSubstitution = node.type === 'CommandExpansion' || node.type === 'ProcessSubstitution'
  if (isSubstitution && !node.script) return 'it is too deeply nested to read'
  return evaluatesVariables(node) ? 'bash may run what it finds in a variable there' : undefined
}
