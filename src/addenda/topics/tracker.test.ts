import { describe, expect, test } from 'vitest'
import { read } from '../language/read.ts'
import { Tracker } from './tracker.ts'

const MONDAY_MS = Date.parse('2030-01-07T09:00:00Z')

/** The open topics after these lines, a day apart. One that starts with "agent:" is the agent's. */
function openAfter(lines: string[], timeZone = 'UTC', startMs = MONDAY_MS) {
  const tracker = new Tracker()
  for (const [index, line] of lines.entries()) {
    const by = line.startsWith('agent:') ? 'agent' : 'person'
    const utterance = {
      by,
      id: `m${index}`,
      turn: index + 1,
      atMs: startMs + index * 86_400_000,
      text: line.replace('agent: ', ''),
    } as const
    tracker.hear(utterance, read(utterance, timeZone))
  }
  return tracker.topics.filter(({ isDone }) => !isDone)
}

describe('what is left open', () => {
  test.each([
    ['I promised Mum I would sort out her pension forms.', 'task', 'form'],
    ["Don't let me forget to pick up the prescription.", 'task', 'prescription'],
    ["I still haven't booked the flights for the wedding", 'task', 'flight'],
    ['gotta renew the car insurance before the 20th', 'task', 'insurance'],
    ["I've been meaning to call my sister.", 'task', 'sister'],
    ['The boiler is making a noise. I should get it serviced.', 'problem', 'boiler'],
    ['I have to finish the grant report by Friday, can you suggest a title?', 'task', 'report'],
    ['We need to find a sitter for Saturday.', 'task', 'sitter'],
    ["I'm training for a half marathon.", 'project', 'marathon'],
    ['My passport expires in March.', 'deadline', 'passport'],
    ['Rent is due on the 1st.', 'deadline', 'rent'],
    ['My boss wants the slides by Thursday.', 'deadline', 'slide'],
    ["Dad's surgery is next Tuesday.", 'occasion', 'surgery'],
    ["I've got a job interview on Thursday at 3", 'occasion', 'interview'],
    ['My parents are coming this weekend.', 'occasion', 'parent'],
    ["We're flying to Lisbon on 2 February.", 'occasion', 'lisbon'],
    ["I'm still waiting for the biopsy results.", 'waiting', 'biopsy'],
    ["I haven't heard back from the landlord.", 'waiting', 'landlord'],
    ["They said I'll hear back from the bank by the end of next week.", 'waiting', 'bank'],
    ['My knee has been hurting for two weeks.', 'health', 'knee'],
    ["I'm really worried about my daughter.", 'feeling', 'daughter'],
    ["My mom's knee surgery is scheduled for the 14th.", 'occasion', 'surgery'],
    ["I'm organising the party. It's on 23 March.", 'occasion', 'party'],
    ['We close on the new house on the 20th.', 'occasion', 'house'],
    ['My mom called, her hip replacement got moved up to January 12', 'occasion', 'hip'],
    ['I need to do my taxes.', 'task', 'tax'],
    ['The doctor wants me to get my cholesterol checked.', 'task', 'cholesterol'],
    ['My husband and I are planning a trip to Japan.', 'project', 'trip'],
    ["I'm trying to quit smoking.", 'project', 'smoking'],
    ["My landlord still hasn't returned the deposit.", 'waiting', 'deposit'],
    ["I've not been sleeping well.", 'health', 'sleep'],
    ["Grandpa isn't doing well.", 'health', 'grandpa'],
    ['The kitchen tap is still dripping.', 'problem', 'tap'],
    ['Draft due Friday.', 'deadline', 'draft'],
    ['Deadline is Friday for the tax return.', 'deadline', 'tax'],
    ['Help me remember that the rent is due Friday.', 'task', 'rent'],
    ['Make sure I pay the rent by Friday.', 'task', 'rent'],
    ['Remind me in 3 days to renew the domain.', 'task', 'domain'],
    ['Remind me about the dentist on Friday.', 'task', 'dentist'],
    ['Remind me to buy coffee on Friday.', 'task', 'coffee'],
    ['I need to summarize the report by Friday 17:00.', 'task', 'report'],
    ['agent: I promise to review your draft by Friday.', 'task', 'draft'],
    ["agent: We'll send the invoice on Friday.", 'task', 'invoice'],
    ['agent: I will look into the billing issue later.', 'task', 'billing'],
    ['My cat is sick.', 'health', 'cat'],
    ['My grandmother died last night.', 'feeling', 'grandmother'],
    ['I got laid off today.', 'feeling', 'lay'],
    ['Could you check the backups later?', 'request', 'backup'],
    ["agent: Done for now. I'll look into the invoice mismatch tomorrow.", 'task', 'invoice'],
    ['agent: That works. Later we could add a cache.', 'idea', 'cache'],
  ])('%s', (line, kind, term) => {
    expect(openAfter([line])).toMatchObject([{ kind, terms: expect.arrayContaining([term]) }])
  })

  test.each([
    'Lovely weather today, and the roses are out.',
    'I sat on it for a second.',
    'I have to say, the film was great.',
    "I'll have a look.",
    "I'm going to make some tea.",
    'I need to convert 3 miles to kilometres.',
    "I haven't tried sushi yet.",
    'I have to pick up my son.',
    'I promised to video call Mia every night.',
    'I saw my sister on Saturday.',
    'I had migraines years ago.',
    'My phone died last night.',
    'Remind me how to reverse a list in Python.',
    'She texted «I need to send the draft by Friday» and left.',
    'She texted "Hello.\nI need to send the draft by Friday" and left.',
    'Translate this to German\n\nI need to send the draft by Friday.',
    'Here is the email I got: I need to send the draft by Friday.',
    'Mar 2 10:00:01 host certbot[12]: The certificate expires on Friday',
    'Todo: bien por aquí',
    'Do I need to renew my passport?',
    "I don't need to renew my passport.",
    "If it rains I'll take the bus.",
    'My interview was on Friday.',
    'The delay is due to the weather.',
    'Can you write a poem about autumn?',
    'Write a note that says the shop is closed on Monday.',
    '```\n// I need to fix the parser by Friday\n```',
    '> I need to send the draft by Friday',
    'She texted "I need to send the draft by Friday" and left.',
    'Translate this into French: I need to send the draft by Friday.',
    '2030-01-07 09:00:01 WARN certificate expires on Friday',
    'Ich will am Freitag den Bericht schicken, und ich muss Mama anrufen.',
    'Tengo que enviar el borrador el viernes.',
    '金曜日までに原稿を送らなければなりません。',
    "agent: I'll explain the difference below.",
    'agent: Tax returns are due on 15 April.',
    "agent: I'll take that as a compliment this week.",
  ])('nothing in: %s', (line) => {
    expect(openAfter([line])).toEqual([])
  })

  test('a request that the reply meets with code is not open', () => {
    const tracker = new Tracker()
    for (const [by, text] of [
      ['person', 'I need to parse a CSV file.'],
      ['agent', 'Try:\n```js\nparse(file)\n```'],
    ] as const) {
      tracker.hear({ by, id: by, turn: 1, atMs: 0, text }, read({ by, atMs: 0, text }, 'UTC'))
    }
    expect(tracker.topics).toEqual([])
  })
})

describe('what ends a topic', () => {
  test.each([
    ['The draft is due on Friday.', 'I sent the draft this morning.'],
    ['The draft is due on Friday.', 'The draft is sent.'],
    ['I need to call Mum.', 'Spoke to my mother for an hour.'],
    ['I need to book the dentist.', 'Booked the dentist for March.'],
    ['I need to renew my passport.', 'ok, done'],
    ['I need to renew my passport.', 'Never mind the passport.'],
    ['I need to water the plants.', 'I watered them.'],
    ['My interview is tomorrow.', 'The interview went really well!'],
    ["I'm waiting for the biopsy results.", 'The biopsy came back clear.'],
    ['My knee has been hurting.', 'My knee is much better.'],
    ['The draft is due on Friday.', 'My draft is finished well before Friday.'],
    ['Dad had a fall on Saturday.', "Dad's home now and doing much better."],
    ["I've not been sleeping well.", "I'm sleeping much better."],
    ['The draft is due on Friday.', 'I sent the draft that was due on Friday.'],
    ["Mia's school trip form has to be in by Thursday.", 'Handed in the form.'],
    ['The kitchen tap is still dripping.', 'The plumber came and it is all fixed.'],
    ['I have a job interview on Friday.', 'The interview is off.'],
    ['I have a job interview on Friday.', 'They called the interview off.'],
    ['I have a job interview on Friday.', "The interview isn't happening."],
    ['Remind me to pay the rent on Friday.', 'Cancel the rent reminder.'],
    ['The draft is due on Friday.', 'I submitted the draft half an hour ago.'],
    ['The draft is due on Friday.', 'I sent the draft, let me know if you want a copy.'],
    ['The draft is due on Friday.', 'I sent the draft and I hope they like it.'],
    ['My driving test is tomorrow.', 'I passed!'],
    ['I need to email the landlord.', "agent: I've emailed the landlord."],
  ])('%s / %s', (...lines) => {
    expect(openAfter(lines.slice(0, 1))).toHaveLength(1)
    expect(openAfter(lines)).toEqual([])
  })

  test.each([
    ['The draft is due on Friday.', "I haven't sent the draft."],
    ['The draft is due on Friday.', 'The draft is almost done.'],
    ['The draft is due on Friday.', 'Have I sent the draft?'],
    ['The draft is due tomorrow.', 'I paid the gas bill.'],
    ['The draft is due on Friday.', "I haven't finished the draft."],
    ['The draft is due on Friday.', "The draft isn't done."],
    ['The draft is due on Friday.', 'I worked on the draft today.'],
    ['The draft is due on Friday.', "I'm not going to finish the draft today."],
    ['The draft is due on Friday.', 'I bought printer paper.'],
    ['The draft is due on Friday.', 'agent: I can help you get the draft done.'],
    ['Remind me to pay the rent on Friday.', 'I am fine.'],
    ['Remind me to pay the rent on Friday.', 'That works fine.'],
    ['Remind me to pay the rent on Friday.', 'I paid the electricity bill.'],
    ['Remind me to pay the rent on Friday.', "agent: I've scheduled a reminder for the rent."],
    ['I need to book the flight by Friday.', 'I booked the hotel.'],
    ['I need to send the draft.', 'I printed the draft.'],
    ['I need to send the draft to my editor.', 'I sent the invoice to my landlord.'],
    ["Dad's surgery is on Friday.", 'I booked a taxi for the surgery.'],
  ])('still open: %s / %s', (...lines) => {
    expect(openAfter(lines)).toHaveLength(1)
  })
})

test('mentions of one thing merge, the latest date counts, and a shared person merges nothing', () => {
  const topics = openAfter(['I need to finish the drafts.', 'The draft is long.', 'The draft is due on Friday.'])
  expect(topics).toMatchObject([{ mentions: { length: 3 }, due: { ms: Date.parse('2030-01-11T23:59Z') } }])
  expect(openAfter(['I need to buy Mum a present.', 'I need to drive Mum to the station.'])).toHaveLength(2)
})

test.each([
  ['The draft is due tomorrow.', 'Pacific/Auckland', '2030-01-07T20:00Z', '2030-01-09T10:59Z'],
  ['The draft is due tomorrow.', 'America/Los_Angeles', '2030-01-07T02:00Z', '2030-01-08T07:59Z'],
  ['The draft is due on Monday at 9am.', 'Europe/Madrid', '2030-03-29T10:00Z', '2030-04-01T07:00Z'],
  ['the draft is due thurs', 'UTC', '2030-01-07T10:00Z', '2030-01-10T23:59Z'],
  ['The rent is due on the 15th of next month.', 'UTC', '2030-01-07T10:00Z', '2030-02-15T23:59Z'],
  ['The draft is due by midnight tomorrow.', 'UTC', '2030-01-07T10:00Z', '2030-01-08T23:59Z'],
  ['The draft is due on Friday at midnight.', 'UTC', '2030-01-07T10:00Z', '2030-01-11T23:59Z'],
  ['The draft is due on Friday, not Thursday.', 'UTC', '2030-01-07T10:00Z', '2030-01-11T23:59Z'],
  ['I need to make the slides by Wednesday for the talk on Friday.', 'UTC', '2030-01-07T10:00Z', '2030-01-09T23:59Z'],
  ['The draft is due by 22nd.', 'UTC', '2030-01-07T10:00Z', '2030-01-22T23:59Z'],
  ['The draft is due on Friday the 18th.', 'UTC', '2030-01-07T10:00Z', '2030-01-18T23:59Z'],
  ['The draft is due on 23 March.', 'UTC', '2030-01-07T10:00Z', '2030-03-23T23:59Z'],
  ['The draft is due on 23 March, second floor.', 'UTC', '2030-01-07T10:00Z', '2030-03-23T23:59Z'],
  ['The draft is due on 23 March, 20 pages.', 'UTC', '2030-01-07T10:00Z', '2030-03-23T23:59Z'],
  ['The draft is due on 23 March, 9 am.', 'UTC', '2030-01-07T10:00Z', '2030-03-23T09:00Z'],
  ['The draft is due on the 14th.', 'UTC', '2030-01-07T10:00Z', '2030-01-14T23:59Z'],
  ['The draft is due by the end of the month.', 'UTC', '2030-01-07T10:00Z', '2030-01-31T23:59Z'],
])('%s in %s at %s', (line, timeZone, written, due) => {
  expect(openAfter([line], timeZone, Date.parse(written))[0]?.due?.ms).toBe(Date.parse(due))
})

test('of two dates in one breath, neither is counted down to', () => {
  const topics = openAfter(['I have exams on the 30th and on 6 February.'])
  expect(topics).toMatchObject([{ due: { exact: false } }])
})

test('a day that is told of in the past is no date to come', () => {
  const topics = openAfter(["I applied for the visa on Friday and I'm waiting for an answer."])
  expect(topics).toMatchObject([{ kind: 'waiting', due: undefined }])
  expect(openAfter(["I'm worried, the cat hasn't eaten in 3 days."])).toMatchObject([{ due: undefined }])
})

test('an accent gives the same term however it is encoded', () => {
  const line = 'I need to book the caf\u00e9 by Friday.'
  expect(openAfter([line.normalize('NFD')])).toMatchObject([{ terms: ['caf\u00e9'] }])
})

test.each([
  [
    'I have to finish the grant report by Friday, can you suggest a title?',
    'I have to finish the grant report by Friday',
  ],
  ['I am writing a grant report. It is due on Friday.', 'I am writing a grant report. It is due on Friday.'],
  [
    "I need to send the 'final' draft to my parents' lawyer by Friday.",
    "I need to send the 'final' draft to my parents' lawyer by Friday.",
  ],
  ['I need to buy a 2*3 board and a 5*4 board by Friday.', 'I need to buy a 2×3 board and a 5×4 board by Friday.'],
  ['I need to send the report to @anna by Friday.', 'I need to send the report to … by Friday.'],
  ['I paid the rent but I still need to renew my passport.', 'I still need to renew my passport.'],
])('%s is quoted as %s', (line, quote) => {
  expect(openAfter([line])).toMatchObject([{ lead: { source: { quote } } }])
})

test.each([
  'on Thursday week',
  'on the second Sunday of June',
  'on Tuesday the twelfth',
  'on Easter Sunday',
  'on the 2nd Friday in April',
])('"%s" is not taken for the next such weekday', (when) =>
  expect(openAfter([`The draft is due ${when}.`])).toMatchObject([{ due: undefined }]),
)

test('an occasion that is moved takes its new date', () => {
  const topics = openAfter(['I have a job interview on Friday.', 'The interview was moved to next Tuesday.'])
  expect(topics).toMatchObject([{ due: { ms: Date.parse('2030-01-15T23:59Z') } }])
})

test('two things of one name stay apart, and end apart', () => {
  const reports = ['The sales report is due on Friday.', 'The expense report is due on 20 January.']
  expect(openAfter(reports)).toHaveLength(2)
  expect(openAfter([...reports, 'I sent the sales report.'])).toMatchObject([{ terms: ['report', 'expense'] }])
})
