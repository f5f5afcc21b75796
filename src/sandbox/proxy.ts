import { lookup } from 'node:dns/promises'
import { once } from 'node:events'
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http'
import { type AddressInfo, BlockList, connect, isIP, type Socket } from 'node:net'
import { networkInterfaces } from 'node:os'
import type { Duplex } from 'node:stream'
import type { ListedHost } from '../config/sandbox.ts'
import { causeOf } from '../core/errors.ts'

const WEB_PORTS = [80, 443]
const MOST_CONNECTIONS = 256
const OUR_HOP = ['proxy-connection', 'proxy-authorization']

export interface ProxyOptions {
  hosts: readonly ListedHost[]
  /** The ports on which the server itself listens. No list opens them. */
  serverPorts(): readonly number[]
  /** A socket's path. Default: a free port on loopback. */
  socket?: string
  /** `host` is as the config would list it. */
  onRefused(host: string): void
}

export interface HostProxy {
  port: number | undefined
  close(): void
}

class Refusal extends Error {}

export const isListed = (hosts: readonly ListedHost[], name: string, port: number): boolean =>
  hosts.some(
    (host) =>
      (host.port === undefined ? WEB_PORTS.includes(port) : host.port === port) &&
      (host.name.startsWith('*.') ? name.endsWith(host.name.slice(1)) : host.name === name),
  )

/** Whether an address is this machine's, or link-local, where a cloud hands out the machine's credentials. */
function isLocal(address: string, family: number): boolean {
  const local = new BlockList()
  for (const [network, bits] of [
    ['127.0.0.0', 8],
    ['0.0.0.0', 8],
    ['169.254.0.0', 16],
  ] as const)
    local.addSubnet(network, bits)
  for (const [network, bits] of [
    ['::', 127],
    ['fe80::', 10],
  ] as const)
    local.addSubnet(network, bits, 'ipv6')
  for (const own of Object.values(networkInterfaces()).flat())
    if (own) local.addAddress(own.address, own.family === 'IPv6' ? 'ipv6' : 'ipv4')
  return local.check(address, family === 6 ? 'ipv6' : 'ipv4')
}

/** The only way out for one confined command: an HTTP proxy that connects to the listed hosts. It reads no TLS. */
export async function startProxy({ hosts, serverPorts, socket, onRefused }: ProxyOptions): Promise<HostProxy> {
  const open = new Set<Duplex>()
  function track<Stream extends Duplex>(stream: Stream): Stream {
    open.add(stream)
    return stream.on('error', () => {}).once('close', () => open.delete(stream))
  }

  async function reach(url: URL | null): Promise<Socket> {
    if (url?.protocol !== 'http:') throw new Refusal('The sandbox refused a request that names no http:// address.')
    const [name, port] = [url.hostname.replace(/\.$/, ''), Number(url.port || 80)]
    const shown = WEB_PORTS.includes(port) ? name : `${name}:${port}`
    const refusal = (why: string): Refusal => {
      onRefused(shown)
      return new Refusal(`The sandbox refused a connection to ${shown}, ${why}.`)
    }
    // The list comes first, since a mere look-up would carry a name out.
    if (!isListed(hosts, name, port)) throw refusal('which is not in sandbox.hosts')
    const bare = name.replace(/^\[|\]$/g, '')
    const addresses = await lookup(bare, { all: true })
    if (addresses.some(({ address, family }) => isLocal(address, family))) {
      if (serverPorts().includes(port)) throw refusal('which is the Turnwise server')
      if (name !== 'localhost' && !isIP(bare)) throw refusal('which leads to this machine')
    }
    // The addresses that were checked are the ones to use.
    const options = { host: bare, port, autoSelectFamily: true, allowHalfOpen: true }
    const upstream = track(connect({ ...options, lookup: (_name, _options, give) => give(null, addresses) }))
    if (!server.listening) upstream.destroy(new Error('The command has ended.'))
    await once(upstream, 'connect')
    return upstream
  }

  async function forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = URL.parse(incoming.url ?? '')
    const upstream = await reach(url)
    const kept = Object.entries(incoming.headers).filter(([name]) => !OUR_HOP.includes(name))
    const outgoing = request({
      createConnection: () => upstream,
      method: incoming.method,
      path: `${url?.pathname}${url?.search}`,
      headers: { ...Object.fromEntries(kept), host: url?.host, connection: 'close' },
    })
    outgoing.on('error', () => response.destroy())
    response.once('close', () => upstream.destroy())
    incoming.pipe(outgoing)
    const [answer] = (await once(outgoing, 'response')) as [IncomingMessage]
    response.writeHead(answer.statusCode ?? 502, answer.rawHeaders).flushHeaders()
    answer.on('error', () => response.destroy()).pipe(response)
  }

  async function tunnel(incoming: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const upstream = await reach(URL.parse(`http://${incoming.url}`))
    if (client.destroyed) return void upstream.destroy()
    client.write('HTTP/1.1 200 Connection established\r\n\r\n')
    upstream.write(head)
    client.once('close', () => upstream.destroySoon()).pipe(upstream)
    upstream.once('error', () => client.destroy()).pipe(client)
  }

  const statusOf = (error: unknown): number => (error instanceof Refusal ? 403 : 502)
  const server = createServer({ requestTimeout: 0 }, (incoming, response) =>
    forward(incoming, response).catch((error: unknown) =>
      response.headersSent ? response.destroy() : response.writeHead(statusOf(error)).end(`${causeOf(error)}\n`),
    ),
  )
  server.maxConnections = MOST_CONNECTIONS
  server
    .on('connection', track)
    .on('connect', (incoming, client, head) =>
      tunnel(incoming, client, head).catch((error: unknown) =>
        client.end(`HTTP/1.1 ${statusOf(error)} Not connected by the sandbox\r\n\r\n${causeOf(error)}\n`),
      ),
    )
  server.listen(socket === undefined ? { host: '127.0.0.1', port: 0 } : { path: socket })
  await once(server, 'listening')
  return {
    port: socket === undefined ? (server.address() as AddressInfo).port : undefined,
    close() {
      server.close()
      for (const stream of open) stream.destroy()
    },
  }
}
