import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { type AddressInfo, connect, createServer as createTcpServer, type Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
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

export interface LinkShape {
  /** There and back. */
  latencyMs?: number
  /** For each connection. */
  uplinkBitsPerS?: number
}

/** A network on loopback between a browser and its server, which can be slow, and can be cut. */
export async function shapedLink(serverUrl: string, shape: LinkShape = {}) {
  const { hostname, port } = new URL(serverUrl)
  const sockets = new Set<Socket>()
  let current = shape
  let isCut = false

  async function carry(from: Socket, to: Socket, bitsPerS: () => number | undefined) {
    const later = (act: () => void) => setTimeout(act, (shape.latencyMs ?? 0) / 2)
    sockets.add(from.on('error', () => {}).on('close', () => sockets.delete(from)))
    try {
      for await (const chunk of from) {
        await sleep((chunk.length * 8000) / (bitsPerS() ?? Number.POSITIVE_INFINITY))
        later(() => to.write(chunk))
      }
      later(() => to.end())
    } catch {
      to.destroy()
    }
  }

  const proxy = createTcpServer((near) => {
    if (isCut) return void near.destroy()
    const far = connect(Number(port), hostname)
    void carry(near, far, () => current.uplinkBitsPerS)
    void carry(far, near, () => undefined)
  })
  function cut() {
    isCut = true
    for (const socket of sockets) socket.destroy()
  }
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    cut()
    proxy.close()
  })
  return {
    url: serverUrl.replace(`:${port}`, `:${(proxy.address() as AddressInfo).port}`),
    cut,
    mend() {
      isCut = false
    },
    speedUp() {
      current = {}
    },
  }
}
