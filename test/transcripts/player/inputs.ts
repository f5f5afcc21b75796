import { parse } from 'yaml'
import { parseDuration } from '../../../src/config/duration.ts'
import { STRATEGIES } from '../../../src/core/vocabulary.ts'
import type { Mode, Person } from '../../../src/index.ts'
import type { MessageInput } from '../../../src/runtime/inputs.ts'
import { hostOf } from '../../../src/runtime/plugins/host.ts'
import { RESTORE_MARK } from '../../../src/stores/store.ts'
import {
  describeAction,
  describeMessage,
  describeQuestion,
  describeTurn,
  describeWake,
  quote,
  shortId,
} from './changes.ts'
import { SESSION, type Stage } from './stage.ts'

/** Plays `ann: text`, `ann (options): text`, `ann [control]` or `[mishap]`. */
export async function act(stage: Stage, input: string): Promise<unknown> {
  const [, name = '', options = '', text, control] =
    /^(\w*)(?: \((.*?)\))?(?::(?: (.*))?| ?\[(.*)\])$/.exec(input) ?? []
  const by: Person = { name, role: stage.setup.participants.includes(name) ? 'participant' : 'operator' }
  if (control === undefined) return send(stage, by, text ?? '', options.split(', ').filter(Boolean))
  const [verb = '', ...words] = control.split(' ')
  return name ? useControl(stage, by, verb, words) : befall(stage, verb, words)
}

async function send(stage: Stage, by: Person, text: string, options: string[]) {
  const message: MessageInput = { id: `m${++stage.sentCount}`, text }
  for (const option of options) {
    const [key, value = ''] = option.split('=')
    const strategy = STRATEGIES.find((each) => each === key)
    if (strategy) message.whileBusy = strategy
    else if (key === 'now' || key === 'reportsTyping' || key === 'internal') message[key] = true
    else if (key === 'id' || key === 'author') message[key] = value
    else if (key === 'attach')
      message.attachments = value.split(' ').map((name) => ({ name, url: `data:,${name}`, mediaType: 'image/png' }))
    else throw new Error(`There is no option "${option}".`)
  }
  const { duplicate, number } = await stage.runtime.send(SESSION, message, by)
  if (duplicate) stage.print(`the receipt for #${number} again`)
}

async function useControl(stage: Stage, by: Person, verb: string, [target = '', ...words]: string[]): Promise<unknown> {
  const { runtime, view } = stage
  const text = words.join(' ')
  const id =
    view.messages.find(({ number }) => `#${number}` === target)?.id ??
    [...view.actions, ...view.questions].find(({ id }) => shortId(id) === target)?.id ??
    target
  const actionIds = [target, ...words].map((short) => view.actions.find(({ id }) => shortId(id) === short)?.id ?? short)
  const controls: Record<string, () => Promise<unknown>> = {
    typing: () => runtime.typing(SESSION, { active: target !== 'ends' }, by),
    edit: () => runtime.edit(SESSION, id, { text }, by),
    editing: () => runtime.editing(SESSION, id, { active: text !== 'ends' }, by),
    reorder: () =>
      runtime.reorder(SESSION, { messageIds: [target, ...words].map((word) => word.replace('#', 'm')) }, by),
    withdraw: () => runtime.withdraw(SESSION, id, by),
    release: () =>
      runtime.release(SESSION, id, { all: text === 'all', whileBusy: STRATEGIES.find((each) => each === text) }, by),
    approve: () => runtime.approve(SESSION, id, text ? { args: { what: text } } : {}, by),
    allow: () => runtime.approve(SESSION, id, { allow: true }, by),
    'allow-like': () => runtime.approve(SESSION, id, { allow: { patterns: text.split('; ') } }, by),
    'allow-sandbox': () => runtime.approve(SESSION, id, { allow: 'sandbox' }, by),
    'approve-all': () => runtime.approveMany(SESSION, { actions: actionIds.map((id) => ({ id })) }, by),
    'reject-all': () => runtime.rejectMany(SESSION, { actionIds }, by),
    async card() {
      const { ruling, confinement } = view.actions.find((action) => action.id === id) ?? {}
      const offer = ruling?.suggestedPatterns.join('; ')
      stage.print([ruling?.why, confinement, offer && `it offers ${offer}`].filter(Boolean).join('\n'))
    },
    revoke: () => runtime.revoke(SESSION, id, by),
    reject: () => runtime.reject(SESSION, id, { reason: text }, by),
    answer: () => runtime.answer(SESSION, id, text.length === 1 ? { choice: text } : { text }, by),
    stop: () => runtime.stop(SESSION, target === 'before' ? { unsentIds: words } : { turnId: target || undefined }, by),
    'take-over': () => runtime.takeOver(SESSION, { force: target === 'force' }, by),
    'give-back': () => runtime.giveBack(SESSION, by),
    wake: () => runtime.wake(SESSION, parse(`${target} ${text}`), by),
    unwake: () => runtime.cancelWake(SESSION, view.wakes.find(({ note }) => note === target)?.id ?? target, by),
    pause: () => runtime.pause(SESSION, by),
    resume: () => runtime.resume(SESSION, by),
    retry: () => runtime.retry(SESSION, by),
    create: () => runtime.create({ id: SESSION, title: target, goal: text }, by),
    mode: () => runtime.update(SESSION, { mode: target as Mode }, by),
    conclude: () => runtime.conclude(SESSION, { outcome: target, rationale: text }, by),
    reopen: () => runtime.reopen(SESSION, by),
    end: () => runtime.end(SESSION, by),
    delete: () => runtime.delete(SESSION, by),
    async restart() {
      const { status, title, goal, mode } = await runtime.restart(SESSION, by)
      stage.print(`a new session: ${status}, ${quote(title)}, ${quote(goal)}, ${mode}`)
    },
    look: () => look(stage, by),
    handoff: () => readHandoff(stage, by),
  }
  return (controls[verb] ?? (() => Promise.reject(new Error(`There is no control "${verb}".`))))()
}

async function look(stage: Stage, by: Person) {
  const view = await stage.runtime.view(SESSION, {}, by)
  const lines = [
    `${by.name} sees status ${view.status}, mode ${view.mode}, verdict ${view.verdict?.outcome ?? 'none'}`,
    ...view.messages.map((message) => `${describeMessage(message)} ${message.author} ${quote(message.text)}`),
    ...view.turns.map(
      (turn) => `${describeTurn(turn) || `${turn.id} live`}${turn.cause ? ` because ${turn.cause}` : ''}`,
    ),
    ...view.actions.map(
      (action) => `${describeAction(action)} ${quote(action.args)}${action.code ? ` code ${action.code}` : ''}`,
    ),
    ...view.allowances.map(({ description }) => `allowed: ${description}`),
    ...view.questions.map(describeQuestion),
    ...view.wakes.map(describeWake),
    ...view.notices.filter(({ kind }) => !stage.setup.omit.includes(kind)).map(({ text }) => `runtime: ${text}`),
  ]
  stage.print(lines.join('\n'))
}

async function readHandoff(stage: Stage, by: Person) {
  const { batches, actions, questions, turns } = await stage.runtime.handoff(SESSION, by)
  const time = (iso: string | null) => iso?.slice(11, 19)
  const lines = [
    'the handoff note',
    ...batches.map(
      ({ author, dueAt, messages }) => `${author}'s batch of ${messages.map(({ id }) => id)} closes at ${time(dueAt)}`,
    ),
    ...actions.map(
      ({ description, startedAt, expiresAt }) => `${description}: from ${time(startedAt)} to ${time(expiresAt)}`,
    ),
    ...questions.map(({ text }) => `open question: ${text}`),
    ...turns.map(({ id, messageIds }) => `${id}: ${messageIds}`),
  ]
  stage.print(lines.join('\n'))
}

async function befall(stage: Stage, verb: string, words: string[]): Promise<void> {
  if (verb === 'crash' || verb === 'shutdown') {
    if (verb === 'shutdown') await stage.runtime.close()
    stage.kill()
    await stage.clock.advance(words.at(-1) ?? 0)
    await stage.start()
  } else if (verb === 'restore') {
    stage.kill()
    await stage.store.putRecords([RESTORE_MARK])
    await stage.start()
  } else if (verb === 'clock') stage.clock.jump((words[0] === 'back' ? -1 : 1) * parseDuration(words[1]))
  else if (verb === 'change') Object.assign(stage.setup.tools[words[0]], parse(words.slice(1).join(' ')))
  else if (verb === 'config') stage.setup.config = parse(words.join(' '))
  else if (verb === 'store') stage.isStoreFailing = words[0] === 'fails'
  else if (verb === 'delivered') {
    const waiting = stage.view.actions.filter(({ waitsFor }) => waitsFor === 'delivery')
    const announcedMs = Date.parse(waiting[0]?.announcedAt ?? '')
    await hostOf(stage.runtime).dispatch(SESSION, {
      type: 'announcement_delivered',
      actionIds: waiting.map(({ id }) => id),
      announcedMs,
    })
  } else throw new Error(`There is no mishap "${verb}".`)
}
