import type { ChannelsPlugin } from '../../channels/plugin.ts'
import { refuse } from '../../core/errors.ts'
import type { App, ServerContext } from '../context.ts'

/** Far more than any chat service's event, and little enough to take from a sender who is not verified yet. */
const LARGEST_EVENT_BYTES = 1024 * 1024

/** The body stays as it was sent, since a service may have signed it. */
async function bounded(request: Request): Promise<Request> {
  const chunks: Uint8Array[] = []
  let bytes = 0
  for await (const chunk of request.body ?? []) {
    bytes += chunk.length
    if (bytes > LARGEST_EVENT_BYTES) refuse('too_large', `An event can be ${LARGEST_EVENT_BYTES} bytes at most.`)
    chunks.push(chunk)
  }
  return new Request(request.url, { method: 'POST', headers: request.headers, body: Buffer.concat(chunks) })
}

/** Webhooks carry their service's credentials, not ours, so each channel verifies its own. */
export function channelRoutes(app: App, { host }: ServerContext): void {
  app.on(['GET', 'POST'], '/channels/:name', async (c) => {
    const plugin =
      (host.plugin('channels') as ChannelsPlugin | undefined) ?? refuse('not_found', 'No channel is set up.')
    return plugin.webhook(c.req.param('name'), c.req.method === 'POST' ? await bounded(c.req.raw) : c.req.raw)
  })
}
