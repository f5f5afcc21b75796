import { refuse } from '../../core/errors.ts'
import { requireAttachment } from '../../runtime/messages/attachments.ts'
import { requireContent } from '../../stores/contents.ts'
import type { App, ServerContext } from '../context.ts'
import { downloadBody, downloadHeaders } from '../downloads.ts'
import { endpoints } from '../endpoint.ts'

export function attachmentRoutes(app: App, context: ServerContext): void {
  const { host, limits } = context

  endpoints(app, context)(
    {
      method: 'get',
      path: '/sessions/:id/messages/:mid/attachments/:hash',
      summary: "Download an attachment. This is its `url` in the session's view",
      verb: 'read',
      alsoAs: ['application/octet-stream'],
    },
    async ({ c, sessionId, param, by }) => {
      const state = (await host.state(sessionId)) ?? refuse('not_found', `There is no session "${sessionId}".`)
      const address = { messageId: param('mid'), hash: param('hash') }
      const attachment = await requireAttachment(host.store, state, address, by)
      const headers = downloadHeaders(attachment)
      if (c.req.raw.method === 'HEAD') return new Response(null, { headers })
      const release = limits.holdDownload(attachment.bytes ?? 0)
      try {
        const content = await requireContent(host.store, sessionId, address.hash)
        return new Response(downloadBody([content], host.clock, release), { headers })
      } catch (error) {
        release()
        throw error
      }
    },
  )
}
