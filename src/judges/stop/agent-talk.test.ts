// Model-written and model-labelled: how people talk to an agent that is at work.
import { describe, expect, test } from 'vitest'
import { judgeStop } from '../index.ts'
import { isBareStop } from './bare.ts'
import { readStop } from './judge.ts'

const cases = (text: string) => text.trim().split(/\s*\|\s*/)

describe('it stops the work', () => {
  const stops = (text: string) => expect(judgeStop(text)).not.toBe('none')

  test.each(
    cases(`I'll take over | ok let me take it from here | thanks, I'll handle the rest | I'll run the migration myself | let me do it manually | leave it to me
    | I can push it myself, thanks | I'm taking over. You can rest | nah I'll finish this by hand`),
  )('to take over: %s', stops)

  test.each(
    cases(`don't do anything yet | do not make any more changes | dont touch anything, I'm rebasing | don't start coding yet | please don't commit yet | do nothing for now
    | don't push! | no more edits | wait for my instructions | stand by | I'll tell you when to continue | hold off on that | hold off on the deploy | let's not implement it yet | slow down`),
  )('to hold it back: %s', stops)

  test.each(
    cases(`let's talk about this first | can we discuss before you change it? | hold on let's think this through first | let's step back | let me review it first
    | whoa, let's rethink this | let's call it a day | that's it for today | let's take a break | let's park this for now | let's stop here, we'll go on tomorrow`),
  )('to talk or rest: %s', stops)

  test.each(
    cases(`hold on, why is it editing the lockfile? | hang on, my VPN dropped | pause. I want to read the diff | wait wait wait, which database is that? | wait, I have unsaved work
    | hold on I'm still typing | wait let me test it | one sec, switching branches | wait, Priya is on that server | wait a second, that file is generated and the generator lives in another repository`),
  )('to wait: %s', stops)

  test.each(
    cases(`abort the rebase | stop the subagents | kill the background tasks | stop making changes | stop guessing and read the docs | pause the refactor for now
    | cancel the download and use the cached copy instead | kill the watcher and just run it once | forget this approach, we'll use a queue`),
  )('by name: %s', stops)

  test.each(
    cases(`what are you doing? stop | why are you in that folder?? STOP | the disk is nearly full, please stop | I never asked for tests. Stop. | we already have one so stop
    | my laptop is about to die, hold on`),
  )('at the end: %s', stops)

  test.each(
    cases(`it would be best if you stopped | I want that cancelled | this task should be aborted | could this be stopped please | I'd appreciate you stopping
    | that was an accident so cancel it | there's no point, just end it | I don't need this anymore | I've changed my mind | that is no longer needed
    | cancel the thing I asked for a minute ago | please end the task you have begun | I need some quiet | stop that particular sequence | I'm sick of this, quit it
    | is there a way to stop this | let me stop you right there | pretend I never asked | there is no need for you to keep going | cease all functions | erase what I just said | we're done here`),
  )('in a frame of its own: %s', stops)
})

test.each(
  cases(`let's discuss the schema for orders | don't change anything in the public API | I'll handle the frontend, you do the backend | I'll let you know if it breaks
  | ignore the error | cancel doesn't work | it should stop on error | the request should be cancelled | this function is no longer needed | end with a question
  | stop reading from the cache | forget the first point | I'd like it to end with that | get rid of that | erase everything | skip this one | ok, I'll do that | I need to cancel something | can I cancel a request | I did it myself | I'll take a look | let me know what to do | can we talk about caching next? | the stop button is misaligned | does the job stop on errors?
  | it stopped | I cancelled it | looks like it stopped | should I cancel it? | did you stop | it needs to stop when the queue is empty | I don't want you to stop
  | the task was cancelled | I need to know what stopped it | make the change, stop | commit and stop | wait for CI and merge | wait until the build is green
  | wait, is that the default? | oh wait, it was cached | wait, it works | wait, do browsers still need that? | end of the line | that's the end | don't forget that
  | cancel my booking and just refund me | I changed my mind about the colour | I don't need the logs anymore | no changes needed | add a timeout | the requests time out
  | we need a pause | I need it at the end | which do you prefer, pause or stop?`),
)('it lets the work go on: %s', (text) => expect(judgeStop(text)).toBe('none'))

test('forbidding one step leaves the rest of the work to go on', () => {
  expect(["don't push!", "please don't commit yet"].map(judgeStop)).toEqual(['redirect', 'redirect'])
})

test.each(cases("I'll take over | I want that cancelled | let's talk about this first | the disk is full, stop"))(
  '%s is not used up, so it can be sent on',
  (text) => expect([judgeStop(text), isBareStop(text)]).toEqual(['stop', false]),
)

test.each(
  cases(`the stop hook failed | I can't wait to see it | don't use tabs | we don't have enough tests | how do I cancel a timer? | 你好,今天天气怎么样 | покажи мне логи
  | never mind, carry on`),
)('no model is needed for: %s', (text) => expect(readStop(text)).toMatchObject({ finding: 'none', sure: true }))
