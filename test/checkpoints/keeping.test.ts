import { spawn } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { CheckpointGone } from '../../src/checkpoints/index.ts'
import { goBack, summary, TestFolder } from './folder.ts'

test("a fork's checkpoints outlive the original, whose own contents leave the disk", async () => {
  const folder = new TestFolder({ a: 'SHARED' })
  const checkpoints = folder.open()
  const shared = await checkpoints.take('../original', '1')
  folder.write({ a: 'ONLY ITS OWN', 'PRIVATE NAME': '' })
  const own = await checkpoints.take('../original', '2')
  expect(await checkpoints.keep('fork', [shared, 'unknown'])).toEqual([shared])
  expect([folder.stores('ONLY ITS OWN'), folder.stores('PRIVATE NAME')]).toEqual([true, true])

  await checkpoints.forget('../original')
  expect(['ONLY ITS OWN', 'PRIVATE NAME', 'original'].filter((text) => folder.stores(text))).toEqual([])
  await expect(checkpoints.changes(shared, own)).rejects.toBeInstanceOf(CheckpointGone)
  // The files are still in the folder, so they must be stored anew.
  const { undoId } = await goBack(checkpoints, shared)
  expect(folder.read('a')).toBe('SHARED')
  await goBack(checkpoints, undoId)
  expect(folder.read('a')).toBe('ONLY ITS OWN')

  for (const owner of ['fork', 's']) await checkpoints.forget(owner)
  expect(folder.stores('SHARED')).toBe(false)
})

test('old checkpoints are pruned by count and by age', async () => {
  const folder = new TestFolder()
  let nowMs = 0
  const checkpoints = folder.open({ limits: { perOwner: 2, ageMs: 5_000_000 }, nowMs: () => nowMs })
  const ids: string[] = []
  for (const turn of ['1', '2', '3']) {
    folder.write({ a: `VERSION ${turn}` })
    ids.push(await checkpoints.take('s', turn))
  }
  expect((await checkpoints.list('s')).map(({ name }) => name)).toEqual(['2', '3'])
  for (const id of [`${ids[0]}`, '--help'])
    await expect(checkpoints.previewRestore(id)).rejects.toThrow('no longer kept')
  await checkpoints.prune()
  expect([folder.stores('VERSION 1'), folder.stores('VERSION 2')]).toEqual([false, true])

  nowMs += 5_000_001
  await checkpoints.take('other', '1')
  expect(await checkpoints.list('s')).toEqual([])
  expect([folder.stores('VERSION 2'), folder.stores('VERSION 3')]).toEqual([false, true])
})

test('forgetting and pruning create nothing where no checkpoint was ever taken', async () => {
  const folder = new TestFolder()
  const checkpoints = folder.open()
  await checkpoints.forget('s')
  await checkpoints.prune()
  expect(fs.existsSync(folder.dir)).toBe(false)
})

test('sessions take checkpoints at once, and a stop at any moment harms no other', async () => {
  const folder = new TestFolder()
  const checkpoints = folder.open()
  for (const afterMs of [0, 5, 10, 20, 35, 50]) {
    for (let at = 0; at < 40; at++) folder.write({ [at]: `${at} ${afterMs}` })
    const signal = AbortSignal.timeout(afterMs)
    const [stopped, ...ids] = await Promise.all([
      checkpoints.take('stopped', 'turn', { signal }).catch((error) => error),
      checkpoints.take('a', 'turn'),
      checkpoints.take('b', 'turn'),
    ])
    expect([signal.reason, ids[0]]).toContain(stopped)
    expect(ids[1]).toBe(ids[0])
    expect(folder.git('.', `--git-dir=${folder.dir}/git`, 'show', `${ids[0]}:files/39`)).toBe(`39 ${afterMs}`)
  }
  const signal = AbortSignal.abort()
  await expect(checkpoints.take('never', 'turn', { signal })).rejects.toBe(signal.reason)
  await checkpoints.close()
  await expect(checkpoints.take('a', 'turn')).rejects.toMatchObject({ code: 'closed' })
})

test('a stale lock and a damaged index do not break the next start', async () => {
  const folder = new TestFolder({ a: '1' })
  const earlier = folder.open()
  const before = await earlier.take('s', '1')
  await earlier.close()
  const index = fs.readdirSync(join(folder.dir, 'git')).find((name) => name.startsWith('index-'))
  for (const name of [`${index}`, `${index}.lock`]) fs.writeFileSync(join(folder.dir, 'git', name), 'half')
  folder.write({ a: '2' })
  const checkpoints = folder.open()
  expect(summary(await checkpoints.changes(before, await checkpoints.take('s', '2')))).toEqual(['modified a'])
})

test('a kill -9 at any moment loses no checkpoint', async () => {
  const folder = new TestFolder(Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`in/${at}`, `${at}`])))
  const original = folder.state()
  const first = folder.open()
  const id = await first.take('s', '1')
  await first.close()
  const script = `
    import { writeFileSync } from 'node:fs'
    import { openCheckpoints } from '${new URL('../../src/checkpoints/index.ts', import.meta.url)}'
    const [workdir, dir, id] = process.argv.slice(1)
    const checkpoints = openCheckpoints({ workdir, dir })
    console.log('started')
    for (;;) {
      for (let at = 0; at < 30; at++) writeFileSync(workdir + '/in/' + at, String(Math.random()))
      await checkpoints.take('killed', 'turn')
      const { token } = await checkpoints.previewRestore(id)
      await checkpoints.restore(id, { expected: token, owner: 'killed' })
      await checkpoints.forget('killed')
    }`
  for (let round = 0; round < Number(process.env.RUNS ?? 4); round++) {
    const child = spawn(process.execPath, ['--input-type=module', '-e', script, folder.workdir, folder.dir, id])
    const ended = once(child, 'exit')
    await Promise.race([once(child.stdout, 'data'), ended])
    await setTimeout(Math.random() * 500)
    child.kill('SIGKILL')
    expect(await ended).toEqual([null, 'SIGKILL'])

    const checkpoints = folder.open()
    const left = folder.state()
    await goBack(checkpoints, (await goBack(checkpoints, id)).undoId)
    expect(folder.state()).toEqual(left)
    await goBack(checkpoints, id)
    expect(folder.state()).toEqual(original)
    await checkpoints.close()
  }
})
