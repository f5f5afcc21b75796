// Model-written and model-labelled: how people wave a working agent on, and the corrections that look most like that.
import { describe, expect, test } from 'vitest'
import { judgeRelation } from '../index.ts'

const cases = (text: string) => text.trim().split(/\s*\|\s*/)

describe.each(['edit src/app.ts', 'run `rm -rf build/cache`'])('to the plan "%s"', (plan) => {
  test.each(
    cases(`resume | keep going please | ok let's proceed | continue where you left off | you can carry on now | go go go | can you continue? | contine | don't stop
    | yes implement the plan | ok fix all of them | sure, apply the changes | yep make those changes | let's go with your suggestion | start implementing | yeah give it a try
    | oops, hit escape by accident. go on | sorry for the interruption, please proceed | didn't mean to cancel that, go ahead | nvm continue | false alarm, carry on
    | looks like you got cut off, resume | my wifi dropped, keep going | docker is running now, continue | I logged in, go ahead | done, continue | I'm back. continue
    | I restarted the database, go on | the token is renewed now, please continue | continue the review | resume testing | great catch, go ahead | contnue
    | the plan looks reasonable | makes sense, do it | looks good go ahead | you have my permission | keep going until you're done and let me know if you get stuck
    | sí, adelante | oui, vas-y | ja bitte, mach weiter | pode seguir | да, продолжай | 好的,继续吧 | 続けてください | 계속해 주세요 | tamam devam et`),
  )('a go-ahead: %s', (reply) => expect(judgeRelation(plan, reply)).toBe('assent'))

  test.each(
    cases(`continue without the tests | continue on the other branch | go ahead but skip the docs | proceed with option 2 | continue tomorrow | don't continue | continue?
    | sorry, wrong file | sorry | oops | never mind | my bad, I meant the dist folder | sorry, continue with staging | you got stuck | done | I fixed it | it works now
    | go back | start over | start again | start with the tests | fix it | fix the tests first | yes, fix the typo too | do the first one | keep the old one | keep it | apply it to main
    | resume after lunch | finish the other task | the other one is better now, go on | prod is up now, continue | I'll continue | should we continue | why continue
    | looks good, except the name | looks good, now add tests | go ahead and rename it | continue, use pnpm | no, continue | carry on once CI is green | move on | move it
    | implement it differently | let's go with Postgres | makes no sense | not good enough | wrong window | can you fix it? | ok, do the rest | stop, continue later
    | ok, never mind | ok, it works now | fine, fixed | yes, wrong window | ok, the server is running
    | I added another file, continue | I fixed it myself, go on | continue the other branch | continue this evening | I added a test
    | yes, add it to the other file | yes, run it with sudo | yes, write it differently | yes, add tests first | yes, update only the docs | ok, write tests | yes, use a map
    | sí, pero no ahora | ja, aber später | 不要继续 | 继续吗 | 好的,发给小王 | да нет | não pode | oui? | merci | dale`),
  )('a change: %s', (reply) => expect(judgeRelation(plan, reply)).toBe('change'))

  test('a go-ahead hides no correction in its batch', () => {
    expect(judgeRelation(plan, 'sorry, continue\nin lib')).toBe('change')
    expect(judgeRelation(plan, 'not that one\n继续')).toBe('change')
  })
})

test('a yes with an order for more work lets only contained work go', () => {
  const reply = 'yes, open a pull request'
  const plans = [
    'edit src/app.ts',
    'run `npm test`',
    'run `git push`',
    'run `./go.sh`',
    'delete the test files',
    'email the code to alice',
  ]
  expect(plans.filter((plan) => judgeRelation(plan, reply) === 'assent')).toEqual(plans.slice(0, 2))
  expect(judgeRelation('run `npm test`', 'yes, run the linter')).toBe('change')
})

test("a yes may repeat the plan's verb, but not a part of the plan", () => {
  expect(judgeRelation('delete the old logs', 'yes, delete them')).toBe('assent')
  expect(judgeRelation('push the branch', 'yeah please push')).toBe('assent')
  expect(judgeRelation('edit src/app.ts', 'yes, add it')).toBe('assent')
  expect(judgeRelation('email the report to alice', 'yes, update it')).toBe('change')
  expect(judgeRelation('push the branch', 'yes, commit')).toBe('change')
  expect(judgeRelation('commit and push', 'yes, commit')).toBe('change')
  expect(judgeRelation('delete the logs of May', 'yes, delete the logs')).toBe('change')
})
