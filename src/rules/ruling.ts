import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { covers, matchesText } from '../core/actions/patterns.ts'
import type { GateRule, Part, Ruled, Ruling } from '../core/actions/rulings.ts'
import { type Confinement, GATES, type Gate, type Mode, type Role } from '../core/vocabulary.ts'
import { realPath } from '../paths.ts'
import type { FoundPart } from './found-part.ts'
import { coversText, type Hit, hits, hitsText } from './hits.ts'
import { argumentAt, partsOf, type RuleSubject, textsIn, workdirOf } from './subjects.ts'
import { suggestPatterns } from './suggestions.ts'

const STRICTNESS = [...GATES, 'never']
const LONGEST_QUOTE = 120
const MOST_PARTS_RECORDED = 50

/** A call with all that its gate depends on, apart from the rules and the allowances. */
export interface CallToRule {
  tool: string
  args: unknown
  toolGate: Gate
  subject: RuleSubject | undefined
  confinement: Confinement | undefined
  /** An outside agent runs it, so the rules for our tools of that kind count too. */
  permit?: boolean
  mode: Mode
  /** Whose turn it is. */
  role: Role
}

/** The gate of one part, and how it came by it. */
export interface PartRuling {
  part: FoundPart
  gate: GateRule['gate']
  why: string
  rule?: GateRule
  mustAsk?: true
  askedBy?: string[]
}

export interface CallRuling extends Ruled {
  ruling: Ruling
  gate: Gate
  parts: PartRuling[]
}

const UNCONFINED: Partial<Record<Confinement, string>> = {
  outside: 'It would run outside the sandbox, which always needs approval.',
  unavailable: 'This system has no sandbox, so each command needs approval.',
}

const strictest = <Item extends { gate: GateRule['gate'] }>(items: readonly Item[]): Item | undefined =>
  items.reduce<Item | undefined>((most, item) => (most && !isStricter(item.gate, most.gate) ? most : item), undefined)

const isStricter = (a: GateRule['gate'], b: GateRule['gate']): boolean => STRICTNESS.indexOf(a) > STRICTNESS.indexOf(b)

export const namesTool = (rules: readonly GateRule[], name: string): boolean =>
  rules.some(({ tool }) => matchesText(tool, name))

/** The gate that the tool, the rules and the sandbox give a call: that of its strictest part. */
export function ruleOn(call: CallToRule, rules: readonly GateRule[]): CallRuling {
  const { subject, confinement, toolGate } = call
  const texts = (): FoundPart[] => [...new Set(textsIn(call.args))].map((text) => ({ kind: 'text', text }))
  const found = subject ? partsOf(subject) : texts()
  if (found.every(({ needsNoRule }) => needsNoRule)) found.push({ kind: 'text', text: '' })
  const applying = rules.flatMap((rule) => withArguments(rule, call) ?? [])
  const all = found.flatMap((part) => ruleOnPart(part, applying, call) ?? [])
  const parts = [...new Map(all.map((each) => [`${each.part.kind} ${each.part.text} ${each.why}`, each])).values()]

  const isFirm = ({ gate, mustAsk }: PartRuling): boolean => gate === 'never' || mustAsk === true
  const deciding = strictest(parts.some(isFirm) ? parts.filter(isFirm) : parts)
  if (!deciding) throw new Error('A call has no part to rule on.')
  const unconfined = confinement && deciding.gate !== 'never' ? UNCONFINED[confinement] : undefined
  const mustAsk = isFirm(deciding) || unconfined !== undefined || undefined
  const gate = mustAsk || deciding.gate === 'never' ? 'approve' : deciding.gate
  const gatedParts = mustAsk ? [] : partsToRecord(parts)
  const kind = subject && ('command' in subject ? 'command' : 'files')
  const ruling = {
    why: unconfined ?? deciding.why,
    rule: unconfined ? undefined : deciding.rule,
    toolGate,
    mustAsk,
    subject: kind,
    gatedParts,
    suggestedPatterns: suggestPatterns(gatedParts, kind === 'command'),
  } as const
  return { gate, ruling, confinement, parts }
}

function partsToRecord(rulings: readonly PartRuling[]): Part[] {
  const gated = rulings.filter(({ gate }) => gate !== 'none')
  if (gated.length > MOST_PARTS_RECORDED || (gated.length > 0 && gated.every(({ part }) => part.kind === 'text'))) {
    const askedBy = [...new Set(gated.flatMap((each) => each.askedBy ?? []))]
    return [{ kind: 'text', text: 'the whole call', askedBy: askedBy.length > 0 ? askedBy : undefined }]
  }
  return gated.map(({ part: { needsNoRule, isMention, runsArguments, writtenPaths, ...part }, askedBy }) => ({
    ...part,
    text: shorten(part.text),
    askedBy,
  }))
}

/** A rule whose `args` may fit the call. */
interface Applying {
  rule: GateRule
  argsHit: Hit
  argsCovered: boolean
  /** Its `match` as a pattern for files. */
  files: string | undefined
}

function withArguments(rule: GateRule, { args, subject }: CallToRule): Applying | undefined {
  let argsHit: Hit = 'yes'
  let argsCovered = true
  for (const [name, pattern] of Object.entries(rule.args ?? {})) {
    const texts = textsIn(argumentAt(args, name), true)
    const found = texts.map((text) => hitsText(pattern, text))
    if (!found.some(Boolean)) return undefined
    if (!found.includes('yes')) argsHit = 'maybe'
    argsCovered &&= texts.every((text) => coversText(pattern, text))
  }
  return { rule, argsHit, argsCovered, files: rule.match && subject && asFilePattern(rule.match, subject) }
}

/** Paths are matched with their links followed, so a pattern that starts outside the working folder has its followed too. */
function asFilePattern(pattern: string, subject: RuleSubject): string {
  if (!/^(?:~|\.\.)?\//.test(pattern)) return pattern
  const absolute = resolve(
    workdirOf(subject),
    pattern.replace(/^~/, () => homedir()),
  )
  const fixedLength = absolute.includes('*') ? absolute.lastIndexOf('/', absolute.indexOf('*')) : absolute.length
  return (fixedLength > 0 ? realPath(absolute.slice(0, fixedLength)) : '') + absolute.slice(fixedLength)
}

const isCommand = ({ subject }: CallToRule): boolean => subject !== undefined && 'command' in subject

/** Whether the rule is for the call's tool, or for ours of its kind. */
function namesCall({ tool }: GateRule, call: CallToRule): boolean {
  const { subject, permit } = call
  if (matchesText(tool, call.tool)) return true
  if (!permit || !subject) return false
  const ours = 'command' in subject ? ['shell'] : FILE_TOOLS[subject.access ?? 'write']
  return ours.some((name) => matchesText(tool, name))
}

const FILE_TOOLS = { read: ['read_file'], edit: ['edit_file', 'write_file'], write: ['write_file'] }

function isFor(rule: GateRule, part: FoundPart, call: CallToRule): boolean {
  if (part.kind !== 'read' && part.kind !== 'write') return namesCall(rule, call)
  const names = (tools: string[]): boolean => tools.some((name) => matchesText(rule.tool, name))
  // A file that must not be changed must not be changed in another way either.
  const forbidsFile = rule.gate === 'never' && rule.match !== undefined
  if (forbidsFile && names(FILE_TOOLS[part.kind === 'read' ? 'read' : 'edit'])) return true
  if (!isCommand(call)) return namesCall(rule, call)
  if (part.isMention) return rule.match !== undefined && rule.gate === 'approve' && names(FILE_TOOLS[part.kind])
  return names(FILE_TOOLS[part.kind]) || (rule.match === undefined && namesCall(rule, call))
}

const patternFor = ({ rule, files }: Applying, { kind }: FoundPart): string | undefined =>
  kind === 'read' || kind === 'write' ? files : rule.match

function coversPart(applying: Applying, part: FoundPart, call: CallToRule): boolean {
  const pattern = patternFor(applying, part)
  if (!applying.argsCovered) return false
  if (pattern !== undefined) return part.kind === 'text' ? coversText(pattern, part.text) : covers(pattern, part)
  if ((part.kind !== 'read' && part.kind !== 'write') || (isCommand(call) && namesCall(applying.rule, call)))
    return true
  return covers('**', part)
}

function hitOf(applying: Applying, part: FoundPart): Hit {
  const pattern = patternFor(applying, part)
  const hit = pattern === undefined ? 'yes' : hits(pattern, part)
  return hit === 'yes' ? applying.argsHit : hit
}

/** Undefined for a part that needs no rule, and that none asks about. */
function ruleOnPart(part: FoundPart, applying: readonly Applying[], call: CallToRule): PartRuling | undefined {
  const own = applying.filter(({ rule }) => isFor(rule, part, call))
  const covering = own.filter((each) => coversPart(each, part, call)).map(({ rule }) => rule)
  const struck = own.flatMap((each) => {
    const hit = each.rule.gate !== 'none' && hitOf(each, part)
    return hit ? [tightened(part, each.rule, hit)] : []
  })
  const isVouchedFor = covering.some(({ match }) => match !== undefined)
  // What cannot be read of a command may be any command, and may redirect to any file.
  const mayHide = ({ rule }: Applying): boolean =>
    part.kind === 'command' && /^(?:read|write|edit)_file$/.test(rule.tool)
  const atStake = applying.filter((each) => each.rule.match !== undefined && (own.includes(each) || mayHide(each)))
  const doubted = part.doubt !== undefined && !isVouchedFor ? unsure(part, atStake) : []
  const base = part.needsNoRule ? [] : [loosened(part, covering, own.length > 0, call)]
  const candidates = [...struck, ...doubted, ...base]
  const chosen = strictest(candidates)
  const firm = chosen?.gate === 'never' ? chosen : (candidates.find(({ mustAsk }) => mustAsk) ?? chosen)
  const askedBy = struck.flatMap(({ rule }) =>
    rule?.gate === 'approve' && (rule.match ?? rule.args) ? [nameOf(rule)] : [],
  )
  return firm && { ...firm, askedBy: askedBy.length > 0 ? askedBy : undefined }
}

const EFFECTS = { none: 'lets %s run', undo: 'gives %s an undo window', approve: 'asks about %s', never: 'forbids %s' }

function byRule(part: FoundPart, rule: GateRule): PartRuling {
  const why = `The rule "${nameOf(rule)}" ${EFFECTS[rule.gate].replace('%s', () => quote(part))}.`
  return { part, gate: rule.gate, rule, why: rule.reason ? `${why} ${rule.reason.replace(/(?<![.!?])$/, '.')}` : why }
}

function tightened(part: FoundPart, rule: GateRule, hit: Hit): PartRuling {
  if (hit === 'yes') return byRule(part, rule)
  const why = `The rule "${nameOf(rule)}" may be about ${quote(part)}`
  if (rule.gate !== 'never') return { part, gate: rule.gate, rule, why: `${why}.` }
  return { part, gate: 'approve', mustAsk: true, why: `${why}, and would forbid it.` }
}

function unsure(part: FoundPart, atStake: readonly Applying[]): PartRuling[] {
  if (atStake.length === 0) return []
  const mustAsk = atStake.some(({ rule }) => rule.gate === 'never') || undefined
  return [{ part, gate: 'approve', mustAsk, why: `The rules cannot tell what ${quote(part)} does: ${part.doubt}.` }]
}

/** The gate of the strictest rule that covers the part for sure, or else the tool's own. */
function loosened(part: FoundPart, covering: readonly GateRule[], hasRules: boolean, call: CallToRule): PartRuling {
  const { toolGate, mode, role } = call
  const counts = (rule: GateRule): boolean =>
    !isStricter(toolGate, rule.gate) || (mode !== 'guided' && (role === 'operator' || rule.participants === true))
  const rule = strictest(covering.filter(counts))
  if (rule) return byRule(part, rule)
  const cause = hasRules && part.caution ? `: a pattern with * does not, since ${part.caution}` : ''
  const setAside =
    mode === 'guided' ? 'Rules loosen no gate in guided mode.' : `No rule for participants covers ${quote(part)}.`
  return { part, gate: toolGate, why: covering.length > 0 ? setAside : `No rule covers ${quote(part)}${cause}.` }
}

function nameOf({ tool, match, args = {} }: GateRule): string {
  const conditions = Object.entries(args).map(([name, pattern]) => `${name}=${pattern}`)
  return [match !== undefined && tool === 'shell' ? undefined : tool, match, ...conditions].filter(Boolean).join(' ')
}

function shorten(text: string): string {
  const line = text.slice(0, LONGEST_QUOTE).replaceAll('\n', ' ⏎ ').toWellFormed()
  return text.length > LONGEST_QUOTE ? `${line}…` : line
}

const quote = ({ kind, text }: FoundPart): string => (kind === 'text' ? 'this call' : `"${shorten(text)}"`)
