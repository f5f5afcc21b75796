import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { createClient } from '../../src/client/index.ts'
import { defineAgent, type Store } from '../../src/index.ts'
import { memoryStore } from '../../src/testing/index.ts'
import { tempDir } from '../support/runtime.ts'
import { testServer } from '../support/server.ts'

async function workshop(limits = {}, store: Store = memoryStore(), base = tempDir()) {
  const [workdir, dir] = [join(base, 'work'), join(base, 'checkpoints')]
  mkdirSync(workdir, { recursive: true })
  const put = (name: string, text: string) => writeFileSync(join(workdir, name), text)
  const read = (name: string) => (existsSync(join(workdir, name)) ? readFileSync(join(workdir, name), 'utf8') : null)
  const remarks: string[] = []
  const input = z.array(z.string())
  const agent = defineAgent({
    name: 'writer',
    tools: {
      put: { input, gate: 'none', run: ([name, text]) => put(name, `${text}\n`) },
      look: { input, gate: 'none', readOnly: true, run() {} },
      wait: { input, gate: 'approve', run() {} },
    },
    async step(step) {
      const [tool, ...args] = step.text.split(' ')
      if (tool) step.propose(tool, args)
      if (args.at(-1) === 'wait') step.propose('wait', [])
      remarks.push(...(await step.history()).flatMap(({ type, text }) => (type === 'remark' ? [text ?? ''] : [])))
    },
  })
  const { runtime, url, token } = await testServer({ agent, store, checkpoints: { workdir, dir, limits } })
  const say = (id: string, text: string) => runtime.send(id, { text, now: true }).then(() => runtime.settled(id))
  return { runtime, client: createClient({ url, token }), dir, put, read, say, remarks }
}

describe('the working folder', { timeout: 60_000 }, () => {
  it('a turn shows what it changed, and a fork puts that back, undoably', async () => {
    const { client, put, read, say, remarks } = await workshop()
    for (const text of ['put a.txt one', 'look', 'put a.txt two', 'put b.txt new']) await say('s', text)
    const changed = async () =>
      (await client.view('s')).turns.map(({ changed }) => changed?.files.map(({ path }) => path))
    await expect.poll(changed, { timeout: 30_000 }).toEqual([['a.txt'], undefined, ['a.txt'], ['b.txt']])
    expect((await client.changedFiles('s', { turn: 3 })).files).toMatchObject([
      { diff: expect.stringContaining('-one\n+two') },
    ])

    const stale = await client.previewRestore('s', { beforeTurn: 2 })
    put('mine.txt', 'my own edit')
    await expect(client.fork('s', { beforeTurn: 2, restoreFiles: stale.token })).rejects.toThrow('changed since')
    const { token, files } = await client.previewRestore('s', { beforeTurn: 2 })
    expect(files.map(({ path, status }) => `${status} ${path}`)).toEqual([
      'modified a.txt',
      'deleted b.txt',
      'deleted mine.txt',
    ])
    const fork = await client.fork('s', { beforeTurn: 2, restoreFiles: token })
    expect([['a.txt', 'b.txt', 'mine.txt'].map(read), fork.filesRestore?.total]).toEqual([['one\n', null, null], 3])
    expect((await client.list()).sessions).toHaveLength(2)
    await say('s', 'look')
    expect(remarks.at(-1)).toMatch(/put back to an earlier state/)

    await client.delete('s')
    expect((await client.changedFiles(fork.id, { turn: 1 })).total).toBe(1)
    await client.undoRestore(fork.id, { token: (await client.previewRestore(fork.id)).token })
    expect(['a.txt', 'b.txt', 'mine.txt'].map(read)).toEqual(['two\n', 'new\n', 'my own edit'])
    await say(fork.id, 'look')
    expect(remarks.at(-1)).toMatch(/does not undo them.*were put back.*was undone/s)
  })

  it('is not restored under an agent at work, and not checkpointed for reading', async () => {
    const { client, say, dir } = await workshop()
    await say('s', 'look')
    expect(existsSync(dir)).toBe(false)
    await say('s', 'put a.txt one')
    await say('s', 'wait')
    await expect(client.fork('s', { beforeTurn: 1, restoreFiles: true })).rejects.toThrow('Stop it first')
  })

  it('is not restored under the agent of another session either, and keeps the way back', async () => {
    const { client, say, put, read } = await workshop()
    await say('s', 'put a.txt one')
    put('mine.txt', 'my own edit')
    const { id } = await client.fork('s', { beforeTurn: 1, restoreFiles: true })
    await say('other', 'put b.txt half wait')
    await expect(client.undoRestore(id)).rejects.toThrow('"other" is at work')
    await expect(client.fork('s', { beforeTurn: 1, restoreFiles: true })).rejects.toThrow('"other" is at work')
    expect([read('b.txt'), (await client.list()).sessions.length]).toEqual(['half\n', 3])
    await client.stop('other')
    await client.undoRestore(id)
    expect(read('mine.txt')).toBe('my own edit')
  })

  it('a file that changes while the log is copied refuses a previewed restore whole, and no other', async () => {
    const store = memoryStore()
    let count = 0
    const append: Store['append'] = (appends) => {
      if (appends[0].events.some(({ type }) => type === 'session_forked')) put('server.log', 'x'.repeat(++count))
      return store.append(appends)
    }
    const { client, say, put, read } = await workshop({}, { ...store, append })
    await say('s', 'put a.txt one')
    const { token } = await client.previewRestore('s', { beforeTurn: 1 })
    await expect(client.fork('s', { beforeTurn: 1, restoreFiles: token })).rejects.toThrow('changed')
    expect([read('a.txt'), (await client.list()).sessions.length]).toEqual(['one\n', 1])
    const { id } = await client.fork('s', { beforeTurn: 1, restoreFiles: true })
    expect(read('a.txt')).toBe(null)
    await client.undoRestore(id)
    expect(read('server.log')).toBe('xx')
  })

  it('an undo that was cut off after its commit goes on, and still reaches my own edit', async () => {
    const store = memoryStore()
    const base = tempDir()
    const append: Store['append'] = async (appends) => {
      const outcomes = await store.append(appends)
      if (appends[0].events.some((event) => 'isUndo' in event && event.isUndo)) throw new Error('cut off')
      return outcomes
    }
    const { runtime, client, say, put, read } = await workshop({}, { ...store, append }, base)
    await say('s', 'put a.txt one')
    put('mine.txt', 'my own edit')
    const { id } = await client.fork('s', { beforeTurn: 1, restoreFiles: true })
    await expect(client.undoRestore(id)).rejects.toThrow()
    await runtime.close()
    const next = await workshop({}, store, base)
    expect([(await next.client.view(id)).filesRestore?.isUndo, read('mine.txt')]).toEqual([true, null])
    await next.client.undoRestore(id)
    expect(read('mine.txt')).toBe('my own edit')
  })

  it('a fork goes further back, past what its original wrote', async () => {
    const { client, say, read } = await workshop()
    for (const text of ['look', 'put a.txt one']) await say('s', text)
    const { id } = await client.fork('s', { beforeTurn: 2 })
    await say(id, 'put b.txt two')
    await client.fork(id, { beforeTurn: 1, restoreFiles: true })
    expect(['a.txt', 'b.txt'].map(read)).toEqual([null, null])
  })

  it('says once that it is too large, and work goes on', async () => {
    const { runtime, put, read, say } = await workshop({ files: 1 })
    for (const name of ['one', 'two']) put(name, '')
    await say('s', 'put a.txt one')
    const problems = runtime.problems()
    await say('s', 'put a.txt two')
    expect(problems).toMatchObject([{ message: expect.stringContaining('too large') }])
    expect([runtime.problems(), read('a.txt')]).toEqual([problems, 'two\n'])
    await expect(runtime.previewRestore('s', { beforeTurn: 1 })).rejects.toThrow('got no checkpoint')
    await expect(runtime.fork('s', { beforeTurn: 1, restoreFiles: true })).rejects.toThrow('got no checkpoint')
  })
})
