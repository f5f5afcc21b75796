import { setTimeout as sleep } from 'node:timers/promises'
import { hostOf } from '../../src/runtime/plugins/host.ts'
import { RESTORE_MARK } from '../../src/stores/store.ts'
import { type Actor, giveTokens } from './actor.ts'
import { PEOPLE } from './desk.ts'
import { own, PARTICIPANTS, secret, shared } from './markers.ts'
import { follow, look } from './surfaces.ts'

const file = (name: string, content: string) => [{ name, mediaType: 'text/plain', url: `data:,${content}` }]

async function crash({ desk }: Actor): Promise<void> {
  desk.kill()
  await desk.start()
  for (const who of PARTICIPANTS) follow(desk, who)
  await desk.clock.settle()
}

/** The participant looks at the pause and tries to end it, and then an operator does. */
async function endPause(actor: Actor): Promise<void> {
  await look(actor.desk, actor.who)
  await actor.post('/retry')
  await actor.post('/resume')
  await actor.post('/resume', {}, 'approver')
}

async function approve(actor: Actor, tool: string, how: object = {}): Promise<void> {
  const { id } = await actor.propose(tool)
  await look(actor.desk, actor.who)
  await actor.post(`/actions/${id}/approve`, how, 'approver')
}

async function rejectByCode(actor: Actor, words: string, options: object = {}): Promise<void> {
  const { code = '0000' } = await actor.propose('refund')
  // With a code that was never given out it is an ordinary message, which an operator knows everybody to read.
  if (code !== '0000')
    await actor.post(
      '/messages',
      { text: `reject ${code} ${secret('typedRejection')} ${words}`, ...options },
      'approver',
    )
}

/** Short stretches of a conversation. Each may leave work open for the next to run into. */
export const SCENES = {
  chat: (actor) => actor.say('!ponder !work'),
  async 'long chat'(actor) {
    for (let turn = 0; turn < 6; turn++) await actor.say()
  },
  look: ({ desk, who }) => look(desk, who),
  file: (actor) => actor.post('/messages', { attachments: file('photo.txt', shared('file')), now: true }),
  relay: (actor) => actor.post('/messages', { text: shared('message'), author: 'mallory' }, 'operator'),
  async amend(actor) {
    const [first, second] = [await actor.say('', {}), await actor.say('', {})]
    await actor.post('/typing', { active: true })
    await actor.post(`/messages/${first}`, { text: 'edited' }, actor.who, 'PATCH')
    await actor.post(`/messages/${second}`, {}, actor.who, 'DELETE')
    await actor.post('/stop')
    await look(actor.desk, actor.who)
    await actor.post(`/messages/${first}/release`, { whileBusy: 'extend' })
  },
  async steer(actor) {
    await actor.say('!listen !work')
    await actor.say('', { now: true, whileBusy: 'extend' })
    await actor.say('!fail', { now: true, whileBusy: 'parallel' })
    await actor.say('but rather this')
  },
  async 'slow stop'(actor) {
    await actor.say('!work')
    await actor.say('halt slowly')
  },
  async failure(actor) {
    await actor.say('!fail')
    await look(actor.desk, actor.who)
    await actor.post('/retry')
  },
  async 'crash in a step'(actor) {
    await actor.say('!ask !work')
    await crash(actor)
  },

  async 'undo window'(actor) {
    await actor.propose('email')
    await actor.wait('5s')
    await actor.post('/typing', { active: true })
    await actor.say()
  },
  async correction(actor) {
    await actor.propose('email')
    await actor.say('another one instead')
  },
  async 'crash in a window'(actor) {
    await actor.propose('email')
    await crash(actor)
  },
  'private tool': (actor) => actor.say('!propose:private !propose:worded'),
  'broken tools': (actor) => actor.say('!propose:check !propose:lost !propose:failing !propose:invalid'),
  async 'late output'(actor) {
    await actor.propose('deaf')
    await actor.post('/stop')
  },
  async 'parallel runs'(actor) {
    await actor.propose('crawl')
    await actor.wait('1s')
    await actor.say()
  },
  async 'crash in a tool'(actor) {
    await actor.propose('crawl')
    await crash(actor)
  },
  async 'listening tool'(actor) {
    await actor.propose('listening')
    await actor.say()
  },

  async 'changed preview'(actor) {
    await actor.propose('changing')
    await actor.wait('8s')
    await look(actor.desk, actor.who)
  },
  async 'lapsed consent'(actor) {
    await actor.propose('email')
    await actor.post('', { mode: 'guided' }, 'approver', 'PATCH')
    await actor.wait('8s')
    await look(actor.desk, actor.who)
    await actor.post('', { mode: 'normal' }, 'approver', 'PATCH')
  },
  async 'clock jump'(actor) {
    await actor.propose('email')
    actor.desk.clock.jump(8000)
    await actor.post('/typing', { active: false })
  },
  async 'overtaken message'(actor) {
    await actor.say('!work')
    await actor.post('/stop', { unsentIds: [secret('unsentId')] }, 'ann')
    const id = `late${actor.desk.sights.length}`
    await actor.post('/stop', { unsentIds: [id] })
    await actor.post('/messages', { id, text: shared('message') })
  },

  async pause(actor) {
    await actor.propose('email')
    await actor.post('/pause', {}, 'ann')
    await actor.say()
    await endPause(actor)
  },
  async 'step limit'(actor) {
    await actor.propose('again')
    await endPause(actor)
    await actor.post('/stop', {}, 'ann')
  },
  async budgets(actor) {
    for (const orders of ['!pay:1000', '!spend:1000', '!spend:600']) {
      await actor.say(`${orders} !propose:quick`)
      await endPause(actor)
    }
  },
  async restore(actor) {
    await actor.propose('email')
    await actor.desk.store.putRecords([RESTORE_MARK])
    await crash(actor)
    await endPause(actor)
  },

  approval: (actor) => approve(actor, 'undescribed'),
  'open approval': (actor) => actor.say('!propose:refund !propose:email'),
  async allowance(actor) {
    await approve(actor, 'reworded', { args: { key: secret('editedArgs') }, allow: true })
    await look(actor.desk, actor.who)
    await actor.post(`/allowances/${(await actor.last('allowances')).id}`, {}, 'approver', 'DELETE')
  },
  async remarks(actor) {
    await actor.say('!propose:refund !propose:email')
    await actor.wait('8s')
    await actor.say()
    // With no approval open, a guess at the code is an ordinary message.
    if (actor.isParticipant && (await actor.desk.view()).actions.some(({ code }) => code))
      await actor.post('/messages', { text: `reject 0000 ${own(actor.who, 'typedCode')}` })
    await actor.say('!withdraw')
  },
  async rejection(actor) {
    const { id } = await actor.propose('refund')
    await actor.post(`/actions/${id}/reject`, { reason: secret('rejection') }, 'approver')
  },
  'typed rejection': (actor) => rejectByCode(actor, ''),
  'typed rejection that reads as a stop': (actor) => rejectByCode(actor, 'so halt'),
  'typed rejection with a file': (actor) =>
    rejectByCode(actor, '', { attachments: file(secret('internalFileName'), secret('internalFile')) }),
  async 'late rejection'(actor) {
    const { id, code } = await actor.propose('refund')
    await actor.post(`/actions/${id}/approve`, {}, 'approver')
    if (code) await actor.post('/messages', { text: `reject ${code} ${secret('lateRejection')}` }, 'approver')
  },
  async permits(actor) {
    await actor.say('!permit !permit:worded')
    for (const _ of [1, 2]) await actor.post(`/actions/${(await actor.last('actions')).id}/approve`, {}, 'approver')
  },

  async question(actor) {
    await actor.say('!ask')
    const { id } = await actor.last('questions')
    await actor.wait('21s')
    const text = actor.isParticipant ? own(actor.who, 'answer') : secret('operatorsAnswer')
    await actor.post(`/questions/${id}/answer`, { choice: 'A', text })
  },
  async 'question that staff answer'(actor) {
    await actor.say('!ask')
    await actor.post(
      `/questions/${(await actor.last('questions')).id}/answer`,
      { text: secret('operatorsAnswer') },
      'ann',
    )
  },
  async 'question to staff'(actor) {
    await actor.say('!consult')
    const question = await actor.last('questions')
    await look(actor.desk, actor.who)
    if (!('askedFor' in question)) return
    // Unless it was asked for a participant, the next turn is the answerer's, and everybody knows whose a turn is.
    const { people } = await actor.desk.view()
    const isForParticipant = people.some(({ name, role }) => name === question.askedFor && role === 'participant')
    const answer = { choice: 'A', text: secret('staffAnswer') }
    await actor.post(`/questions/${question.id}/answer`, answer, isForParticipant ? 'approver' : 'ann')
  },
  'question of a script': ({ desk }) =>
    desk.call('operator', '/asks', { body: { key: 'build', text: secret('scriptQuestion') } }),

  'internal note': (actor) => {
    const attachments = file(secret('internalFileName'), secret('internalFile'))
    return actor.post('/messages', { text: secret('internalNote'), attachments, internal: true }, 'approver')
  },
  async 'saved note'(actor) {
    const title = actor.isParticipant ? own(actor.who, 'note') : secret('operatorsNote')
    await actor.post('/messages', { text: `save:{"title": "${title}", "next_check_in": "2029-12-31"}` })
    await actor.say()
    await look(actor.desk, actor.who)
    const addendum = (await actor.desk.view()).turns.at(-1)?.addenda[0]
    await actor.post(`/addenda/${addendum?.id}/rate`, { rating: 'useful' })
    await actor.say()
    await actor.post('/messages', { text: `close:${title}` })
  },
  async calendar(actor) {
    const note = { text: 'save:{"title": "Teeth", "signals": "dentist"}' }
    const { status } = await actor.post('/messages', note, 'ann')
    // The calendar is a real file, which the virtual clock doesn't wait for.
    const notes = () => actor.desk.call('ann', `${actor.desk.path}/notes`)
    for (let tries = status === 200 ? 500 : 0; tries > 0; tries--) {
      if ((await notes()).text.includes(secret('calendarId'))) break
      await sleep(20)
    }
    await actor.post('/messages', note)
    await actor.say()
  },

  async editing(actor) {
    await actor.say('!work')
    const messageIds = [await actor.say(), await actor.say()].reverse()
    await actor.post('/queue', { messageIds }, 'approver', 'PUT')
    for (const active of [true, false]) await actor.post(`/messages/${messageIds[0]}/editing`, { active })
  },
  async wakes(actor) {
    await actor.say('!remind:1 !remind:900 !watch')
    await actor.post('/wakes', { in: '1h', note: secret('wakeNote'), key: secret('wakeKey') }, 'ann')
    await actor.post(
      '/wakes',
      { in: '1h', note: secret('operatorsReminder'), reminder: true, for: PEOPLE.ann.id },
      'ann',
    )
    await actor.wait('4m')
    await look(actor.desk, actor.who)
    await actor.say('!remind:2')
    await actor.wait('2m')
    await actor.say('!unwake')
  },
  async fork(actor) {
    const { desk } = actor
    await approve(actor, 'worded')
    await actor.say()
    const turns = (await desk.view()).turns
    const { status, text } = await actor.post('/fork', { beforeTurn: turns.at(-2)?.number }, 'ann')
    if (status !== 200) return
    desk.sessionId = JSON.parse(text).id
    await desk.runtime.update(desk.sessionId, { owner: { id: PEOPLE.pat.id, name: secret('owner') } })
    await giveTokens(desk, ['kim', 'namesake', 'double'])
    for (const who of PARTICIPANTS) follow(desk, who)
    await actor.say()
    await actor.post('/fork', { beforeTurn: 1 }, 'ann')
    const [id, turnId] = [secret('checkpoint'), (await desk.view()).turns.at(-1)?.id ?? '']
    const files = [{ path: secret('changedFile'), status: 'added', addedLines: 1, removedLines: 0 } as const]
    const { dispatch } = hostOf(desk.runtime)
    await dispatch(desk.sessionId, { type: 'checkpoint_taken', turnId, id })
    await dispatch(desk.sessionId, { type: 'files_changed', turnId, fromId: id, toId: id, files, total: 1 })
    await dispatch(desk.sessionId, { type: 'files_restored', undoId: id, targetId: id, total: 1, by: PEOPLE.ann })
    await dispatch(desk.sessionId, { type: 'files_skipped', skipped: [{ path: files[0].path, reason: 'changed' }] })
  },

  async 'take-over'(actor) {
    await actor.say('!requestPerson !work')
    await look(actor.desk, actor.who)
    await actor.say('', {})
    await actor.post('/take-over', { force: true }, 'ann')
    await actor.post('/messages', { text: shared('talk') }, 'ann')
    await actor.say()
    await look(actor.desk, actor.who)
    await actor.post('/give-back', {}, 'ann')
  },
  async 'second opinion'(actor) {
    await actor.say()
    const usage = { inputTokens: 250, outputTokens: 9 }
    await hostOf(actor.desk.runtime).dispatch(actor.desk.sessionId, {
      type: 'second_opinion_used',
      author: 'pat',
      usage,
    })
  },
  async 'declined take-over'(actor) {
    await actor.say('!requestPerson')
    await actor.post('/give-back', {}, 'approver')
  },
  async mode(actor) {
    for (const mode of ['auto', 'guided']) {
      await actor.post('', { mode, metadata: { mode: secret('metadata') } }, 'approver', 'PATCH')
      await actor.propose('email')
      await actor.wait('3s')
    }
    await look(actor.desk, actor.who)
    await actor.post('', { mode: 'normal' }, 'approver', 'PATCH')
  },
  async verdict(actor) {
    await actor.say('!recommend !ask')
    await look(actor.desk, actor.who)
    await actor.post('/conclude', { outcome: 'fixed', rationale: secret('verdict') }, 'approver')
    await look(actor.desk, actor.who)
    await actor.post('/reopen', {}, 'approver')
  },
  async evidence(actor) {
    await approve(actor, 'reworded', { args: { key: secret('editedArgs') } })
    const actionIds = [(await actor.last('actions')).id]
    await actor.wait('3s')
    await actor.propose('check')
    await actor.say('!work')
    await look(actor.desk, actor.who)
    await actor.post('/conclude', { outcome: 'fixed', rationale: secret('verdict'), actionIds }, 'approver')
    await look(actor.desk, actor.who)
    await actor.post('/reopen', {}, 'approver')
  },
  async 'store fault'(actor) {
    await actor.say('!work')
    actor.desk.isStoreDown = true
    await actor.post('/messages', { text: 'anybody there?' })
    await actor.post('/messages', { text: 'anybody there?' }, 'ann')
    await actor.post('/stop')
    await actor.wait('3s')
    for (const who of [actor.who, 'ann'] as const) await actor.desk.call(who, '/info')
    actor.desk.isStoreDown = false
    await actor.wait('10s')
  },
} satisfies Record<string, (actor: Actor) => Promise<unknown>>

export type Scene = keyof typeof SCENES
