import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import { expect, onTestFinished, test, vi } from 'vitest'
import { loadSource, nameOfSource } from '../../src/addenda/calendar/source.ts'

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return `127.0.0.1:${server.address().port}`
}

test.each(['https://local host/secret', 'webcals://127.0.0.1/secret', 'file:///secret'])(
  '%s is refused without being shown',
  async (source) => {
    await expect(loadSource(source, '.')).rejects.toThrow(/^it is no http, https or webcal address$/)
    expect(nameOfSource(source)).not.toContain('secret')
  },
)

test('a password is sent as it is written, with or without escapes', async () => {
  const host = await serve(({ headers }, response) => response.end(atob(headers.authorization?.slice(6) ?? '')))
  expect(String(await loadSource(`http://ann%40home:50%@${host}/`, '.'))).toBe('ann@home:50%')
})

test('a download ends at its size limit', async () => {
  const host = await serve((_, response) => response.write(Buffer.alloc(11 * 1024 * 1024)))
  await expect(loadSource(`http://${host}/`, '.')).rejects.toThrow('it is over 10 MiB')
})

test('a host whose every address is dead has a cause', async () => {
  const cause = new AggregateError([new Error('connect ECONNREFUSED ::1:443')])
  const fetching = vi.spyOn(globalThis, 'fetch').mockRejectedValue(new TypeError('fetch failed', { cause }))
  onTestFinished(() => fetching.mockRestore())
  await expect(loadSource('webcal://localhost/', '.')).rejects.toThrow('ECONNREFUSED')
})
