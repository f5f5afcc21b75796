import { once } from 'node:events'
import { createServer, request } from 'node:http'
import type { AddressInfo } from 'node:net'
import { onTestFinished } from 'vitest'

/** A proxy on loopback that keeps requests of a kind from the server, headers and all, until the test lets them on. */
export async function slowLink(serverUrl: string, isSlow: (path: string, body: string) => boolean) {
  const { promise: isOpen, resolve: open } = Promise.withResolvers<void>()
  const kept: string[] = []
  const proxy = createServer(async (incoming, outgoing) => {
    const { url = '', method, headers } = incoming
    const body = Buffer.concat(await incoming.toArray())
    if (isSlow(url, body.toString())) {
      kept.push(url)
      await isOpen
    }
    const onward = request(serverUrl + url, { method, headers }, (answer) => {
      outgoing.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders()
      answer.on('error', () => outgoing.destroy()).pipe(outgoing)
    })
    onward.on('error', () => outgoing.destroy()).end(body)
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void proxy.close().closeAllConnections())
  return { url: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`, kept, open }
}
