import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { listNotes } from '../../src/addenda/index.ts'
import { tempDir } from '../support/runtime.ts'
import { finding, ics, modelNaming, talk } from './support.ts'

const NOTE = 'save:{“topic_id”: “tax”, “title”: “File the tax return”, “next_check_in”: “2030-01-09”}'
const PASSPORT = 'save:{title: "Renew my passport", next_check_in: "2030-01-07"}'
const CALENDAR = ics(
  'UID:e1|DTSTART:20300120T100000Z|SUMMARY:Passport Office',
  'UID:e2|DTSTART:20300108T100000Z|SUMMARY:Yoga',
)

function calendarFile(text: string) {
  const path = `${tempDir()}/calendar.ics`
  writeFileSync(path, text)
  return path
}

test('a note starts no turn, waits for its check-in, and then comes first whatever its score', async () => {
  const chat = await talk({ addenda: { thresholds: { first: 1 } } })
  expect(await chat.say(NOTE)).toBeUndefined()
  expect(await chat.runtime.view('s')).toMatchObject({
    messages: [{ state: 'control' }],
    notices: [{ text: 'Saved the note "File the tax return" as tax.' }],
  })
  expect(await chat.chatter(2)).toEqual([])
  await chat.clock.advance('2d')
  await chat.restart()
  expect((await chat.say('JSON, please', '[1]')).addenda).toEqual([])
  expect((await chat.say('What now?', 'File the tax return.')).addenda).toEqual([])
  expect(await chat.chatter(1)).toMatchObject([{ reason: 'check_in', topic: { noteId: 'tax' } }])
  expect(await chat.chatter(20, '1d')).toHaveLength(2)

  await chat.say('update:{topic_id: Tax, state: "waiting for the P60"}')
  expect((await chat.chatter(1))[0].text).toContain('waiting for the P60')
})

test.each(['close:tax', 'Close: Tax.', 'update:{topic_id: tax, state: done}'])(
  'after "%s" a note never returns',
  async (ending) => {
    const chat = await talk({ addenda: { window: 2 } })
    await chat.say(NOTE)
    await chat.say(ending)
    await chat.chatter(3)
    await chat.restart()
    expect(await chat.chatter(4, '1d')).toEqual([])
  },
)

test('a model words a due note, but can neither bring it early nor lose it', async () => {
  const model = modelNaming(finding({ note: 'tax', text: 'Die Steuererklärung steht an. Fang mit den Belegen an.' }))
  const chat = await talk({ consult: model.consult })
  await chat.say(NOTE)
  expect(await chat.chatter(2)).toEqual([])
  expect(await chat.chatter(1, '2d')).toMatchObject([{ reason: 'check_in', text: expect.stringContaining('Steuer') }])
  for (const answer of ['{"open":[]}', 'Sorry.']) {
    model.answer = answer
    expect((await chat.chatter(1, '2d'))[0].text).toContain('You asked me to check in on “File the tax return”.')
  }
})

test("a model marks a note done only on the person's own words", async () => {
  const model = modelNaming()
  model.answer = JSON.stringify({ open: [], done: [{ note: 'tax', quote: 'I filed it today' }] })
  const chat = await talk({ consult: model.consult })
  await chat.say(NOTE)
  await chat.say('Hello', 'I filed it today.')
  await chat.chatter(1)
  expect((await listNotes(chat.runtime, 's'))[0].state).toBeUndefined()
  await chat.clock.advance('2d')
  expect((await chat.say('I filed it today.')).addenda).toEqual([])
  expect(await listNotes(chat.runtime, 's')).toMatchObject([{ state: 'done' }])
})

test('a model can cite an event beside a topic, but not alone', async () => {
  const model = modelNaming(finding({ topic: 'Yoga', quote: 'Passport Office', event: 'e1' }))
  const chat = await talk({ consult: model.consult, addenda: { calendars: [calendarFile(CALENDAR)] } })
  await chat.say('I need a new passport.')
  expect(await chat.chatter(1)).toEqual([])
  model.answer = JSON.stringify({ open: [finding({ quote: 'a new passport', event: 'e2' })] })
  expect((await chat.chatter(1))[0].sources).toMatchObject([{ kind: 'message' }, { kind: 'calendar', id: 'e1' }])
})

test.each([
  ['Call the plumber', 'Call with Bob', false],
  ['Hair appointment', 'Dentist appointment', false],
  ["Pay Anna's invoices", 'Invoice run', true],
  ['Zahnarzt anrufen', 'Termin beim Zahnarzt', true],
])('the note "%s" and the event "%s" are linked: %s', async (title, summary, isLinked) => {
  const calendar = calendarFile(ics(`UID:e1|DTSTART:20300120T100000Z|SUMMARY:${summary}`))
  const chat = await talk({ addenda: { calendars: [calendar] } })
  await chat.say(`save:${JSON.stringify({ title })}`)
  expect((await listNotes(chat.runtime, 's'))[0].calendar_event_id).toBe(isLinked ? 'e1' : undefined)
})

test.each([
  ['save:{"title": "x", "next_check_in": "2030-02-30"}', 'next_check_in: expected a date'],
  ['save:{"title": "x", "colour": "red"}', 'colour: expected one of the fields'],
  ['save:{"title": "x", "sticker": "🍕"}', 'sticker: expected one of'],
  ['save:{title: eggs, milk}', 'Expected one note, as in {title: "Pay rent"}'],
  ['save:{}', 'title: expected'],
  ['update:{"topic_id": "nope"}', 'topic_id: you have no open notes'],
  ['close:nope', 'topic_id: you have no open notes'],
])('%s is refused with the name of the field', async (text, cause) => {
  const chat = await talk()
  await chat.say(text)
  expect((await chat.runtime.view('s')).notices).toMatchObject([{ text: expect.stringContaining(cause) }])
  expect(await listNotes(chat.runtime, 's')).toEqual([])
})

test('a calendar event sets the check-in of its note, and an event without a topic is never mentioned', async () => {
  const chat = await talk({ addenda: { calendars: [calendarFile(CALENDAR)] } })
  await chat.say('save:{title: "Renew my passport"}')
  expect(await listNotes(chat.runtime, 's')).toMatchObject([
    { calendar_event_id: 'e1', next_check_in: '2030-01-18T10:00:00.000Z' },
  ])
  expect(await chat.chatter(2, '1h')).toEqual([])
  const [addendum] = await chat.chatter(1, '11d')
  expect(addendum.text).toContain('Your calendar has “Passport Office” on Sunday.')
})

test('an event without a time is cited by its day', async () => {
  const calendar = ics('UID:e1|DTSTART;VALUE=DATE:20300120|SUMMARY:Passport Office')
  const chat = await talk({ addenda: { calendars: [calendarFile(calendar)] } })
  await chat.say('save:{title: "Renew my passport"}')
  expect(await listNotes(chat.runtime, 's')).toMatchObject([{ calendar_event_id: 'e1' }])
  const [addendum] = await chat.chatter(1, '11d')
  expect(addendum.sources.at(-1)).toMatchObject({ kind: 'calendar', day: '2030-01-20' })
})

test("a participant learns nothing from the calendar, by their own addendum or by an operator's", async () => {
  const chat = await talk({ addenda: { calendars: [calendarFile(CALENDAR)] } })
  await chat.chatter(1)
  await chat.say(PASSPORT)
  const ann = { name: 'ann', role: 'participant' } as const
  await chat.say(PASSPORT, '', ann)
  expect((await chat.chatter(1, '1h'))[0].text).toContain('Passport Office')
  expect((await chat.say('Hello', 'Hi.', ann)).addenda).toMatchObject([{ to: 'ann' }])
  const theirs = [await chat.runtime.view('s', {}, ann), await chat.runtime.log('s', {}, ann)]
  expect(JSON.stringify(theirs)).not.toContain('Office')
})

test('a calendar that goes down keeps its events, and the operator sees the cause but not the address', async () => {
  let status = 200
  const server = createServer((_, response) => response.writeHead(status).end(CALENDAR)).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close())
  const host = `127.0.0.1:${server.address().port}`
  const chat = await talk({ addenda: { calendars: [`http://${host}/secret.ics`] } })
  await chat.chatter(1)
  await chat.say(PASSPORT)
  status = 503
  expect((await chat.chatter(1, '1h'))[0].text).toContain('Passport Office')
  expect(chat.problems()).toEqual([`The calendar at ${host} could not be read: it answered 503.`])
  status = 200
  await chat.chatter(1, '1h')
  expect(chat.problems()).toEqual([])
})
