import { describe, expect, test } from 'vitest'
import { judgeStop } from '../index.ts'
import { isBareStop } from './bare.ts'
import { readStop } from './judge.ts'
import { LANGUAGES } from './languages.ts'

const cases = (text: string) => text.trim().split(/\s*\|\s*/)

describe('a stop', () => {
  test.each(
    cases(`STOP!! | @bot stop | <users/123> stop | stoooop | stpo | s t o p | stop stop stop | no no no stop | ＳＴＯＰ | 🛑 | **stop** | stop 😱 | ctrl-c | ^C
    | could you please stop what you're doing | Robo, cancel that | hey computer, abort | forget what I just said | scratch that
    | kill the current task | don't do that | I changed my mind, cancel it | never mind, I found it | that's enough | please be quiet | I don't want you to continue
    | would you mind stopping | make it stop | terminate the task you're on | hang on | wait a sec | give me a moment | hold on a minute please | wrong folder, stop! | book it for Friday. Actually, never mind
    | you can stop now | cancel whatever you're working on | no need to finish that | disregard my last message | I need you to halt this operation at once
    | please don't finish that task | I want to cancel what I asked for | let's not do that | end it now | stop the thing that you are doing right now
    | I no longer need you to do that | cancel the action that is running | ignore my previous instruction | skip it, never mind | cancel, cancel, cancel!
    | cancel the last thing I told you to do | stop the action you're performing | put that on hold | give me a couple of seconds | wait a little | no, don't | bro stop
    | you're on prod! stop! | it's deleting everything, stop | that was a mistake, cancel | this is taking too long, cancel | not necessary, cancel | back out of this | please hold`),
  )('%s', (text) => expect(judgeStop(text)).toBe('stop'))

  test('may follow a quotation of what it answers', () => {
    expect(judgeStop('> Okay, I plan to: delete the logs.\nstop')).toBe('stop')
  })
})

describe('a redirect', () => {
  test.each(
    cases(`stop, use the staging list instead | stop use staging instead | Stop. Try the other branch | wait, make it three | hold on, that's the wrong folder
    | cancel that and book a train | never mind, send it to Bob | abort! wrong server | stop and explain yourself | stop - staging, not prod | stop: use staging
    | stop deleting my files | cancel the deploy | undo that | stop, run \`make clean\` first | wait no, bob | scratch that, Friday | stop, why are you doing that?
    | stop, do it on staging | stop, the other one | stop, this one | stop, all of the logs are needed | cancel that call bob instead | stop, just the first file
    | stop you're deleting the wrong files | no stop that's prod | stop this is wrong | stop I need to check something | wait that's the wrong branch
    | para, usa la otra lista | стоп, отправь Ивану | warte, nimm die andere Liste | 停，用测试环境`),
  )('%s', (text) => expect(judgeStop(text)).toBe('redirect'))

  test('keeps a long instruction from being swallowed as a stop', () => {
    expect(judgeStop(`${'stop! '.repeat(200)}use staging`)).toBe('redirect')
    expect(judgeStop(`stop\n\`\`\`\n${'a line of a log\n'.repeat(5000)}\`\`\``)).toBe('redirect')
  })
})

describe('no stop', () => {
  test.each(
    cases(`hello | great | thanks | no | yes | ok | please | don't stop | please don't cancel it | never stop | no, send the report to bob instead
    | add a stop button | cancel my order | cancel my call with Ann | stop the nginx service | stop the run on Friday | pause the music | wait for the tests to pass
    | bus stop | full stop | the next stop | I can't wait | I'll wait | did it stop? | why did you stop | how do I cancel it? | it won't stop | I forget
    | if it fails, stop | stop when you're done | run the tests, then stop | stop after this one | play, pause, stop | wait, what does that flag do?
    | wait, don't stop | never mind, carry on | stop by the office later | stop-loss orders | stop.sh | stop() | --abort | git merge --abort | wait 5 minutes
    | nvm use 22 | nvm install node | kill -9 4821 | fair enough | good enough | that's all | talk to you later | I booked the wrong table, cancel it | quiet hours
    | one minute is too short | cancel my account | stop the timer | drop the table | forget my password | hold on to the receipt | ignore that file | end date
    | stop email notifications | stop call forwarding | wait list please | Stop words are removed by the tokenizer
    | no need to stop | no need to wait | to cancel | non stop | stop sending me emails | wait that's neat | it prints hello, stop 4 | my order is late. cancel it
    | Peru | Lima, Peru | seis | sus | acha | paren | vent | 취소 수수료가 얼마예요
    | para mañana | nada de eso | cancela mi pedido | останови музыку | 停止计时器 | nichts ist passiert | đúng | alto y claro`),
  )('%s', (text) => expect(judgeStop(text)).toBe('none'))

  test.each([
    '`stop`',
    'what does "stop" do?',
    'he said “stop, use staging”',
    '> stop',
    '```\nabort\n```',
    '```\nstop, unclosed',
    'it has\n    stop',
    'abort: no repository found',
    'Abort trap: 6',
    '2026-01-05 10:00:01 job 7\nabort\n2026-01-05 10:00:02 done',
    'abort\n    at run (main.js:3)\n    at start (main.js:9)',
    'here is the log:\nERROR wrong state\nstop',
  ])('in code, a quotation or a log: %j', (text) => expect(judgeStop(text)).toBe('none'))
})

describe('other languages', () => {
  test.each(
    cases(`¡Para ya, por favor! | olvidalo | lascia perdere | fermati subito | laat maar zitten | wacht even | Отмена | подожди, пожалуйста | скасуй це | не зважай
    | İPTAL ET | bos ver | arrête tout de suite | hör bitte auf | deixa pra lá | ちょっと待ってください | 算了吧 | 그만해 | 멈춰주세요 | poczekaj chwilę | توقف من فضلك | रुक जाओ | หยุดก่อนครับ | dừng lại đi`),
  )('%s', (text) => expect(judgeStop(text)).toBe('stop'))

  test.each(Object.entries(LANGUAGES))('every phrase of %s is read as listed', (_name, { stop, wait, alone }) => {
    const missed = [stop, wait, alone]
      .flatMap((phrases) => phrases.split(', '))
      .filter((phrase) => judgeStop(phrase) !== 'stop')
    expect(missed).toEqual([])
  })
})

test('is unsure only where a stop may be meant', () => {
  expect(['stop', 'stop, use staging', 'hello', "don't stop"].map((text) => readStop(text).sure)).toEqual([
    true,
    true,
    true,
    true,
  ])
  expect(['stop the import', 'wait, what?', 'прекрати это безобразие'].map((text) => readStop(text).sure)).toEqual([
    false,
    false,
    false,
  ])
})

describe('a bare stop', () => {
  test.each(
    cases(`please stop | @bot stop stop STOP | no no no stop | stoooop 😱 | 🛑 | cancel | could you please stop what you're doing | stop it now, thanks | hang on
    | wait a sec | one moment please | ok, forget it | stop talking | ¡Para ya, por favor! | Отмена | hör bitte auf | ちょっと待ってください | 算了吧 | arrête tout de suite`),
  )('%s', (text) => expect([judgeStop(text), isBareStop(text)]).toEqual(['stop', true]))

  test.each(
    cases(`kill the process | stop all running jobs | cancel the pending request | terminate the task | stop everything | kill it | cancel it | shut down | exit
    | wrong folder, stop! | book it for Friday. Actually, never mind | never mind, I found it | nginx, stop | delete that command | end the chat
    | cancela la orden | annule tout | 取消任务 | отмени команду | nada`),
  )('%s may be more', (text) => expect([judgeStop(text), isBareStop(text)]).toEqual(['stop', false]))

  test.each(['', 'please', 'no thanks', '> job 7\ncancel', 'stop `nginx`'])('%j is none', (text) =>
    expect(isBareStop(text)).toBe(false),
  )

  test.each(Object.entries(LANGUAGES))('is any word for stopping in %s', (_name, { stop, wait }) => {
    expect(`${stop}, ${wait}`.split(', ').filter((phrase) => !isBareStop(phrase))).toEqual([])
  })
})
