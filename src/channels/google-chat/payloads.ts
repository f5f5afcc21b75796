import { z } from 'zod'

const user = z.object({
  name: z.string(),
  displayName: z.string().optional(),
  email: z.string().optional(),
  type: z.string().optional(),
})
export type User = z.output<typeof user>

export const space = z.object({
  name: z.string(),
  spaceType: z.string().optional(),
  type: z.string().optional(),
  singleUserBotDm: z.boolean().optional(),
})
export type Space = z.output<typeof space>

const attachment = z.object({
  contentName: z.string().optional(),
  contentType: z.string().optional(),
  attachmentDataRef: z.object({ resourceName: z.string().optional() }).optional(),
  driveDataRef: z.object({ driveFileId: z.string() }).optional(),
})
export type ChatAttachment = z.output<typeof attachment>

const annotation = z.object({
  startIndex: z.number().default(0),
  length: z.number().default(0),
  userMention: z.object({ user: user.partial().optional() }).optional(),
})

const quoted = z.object({
  name: z.string().optional(),
  quoteType: z.string().optional(),
  quotedMessageSnapshot: z
    .object({ sender: z.string().optional(), text: z.string().optional(), attachments: z.array(attachment).optional() })
    .optional(),
})

export const message = z.object({
  name: z.string().regex(/^spaces\/[\w-]+\/messages\/[^/\s]{1,150}$/),
  sender: user.optional(),
  createTime: z.string().optional(),
  lastUpdateTime: z.string().optional(),
  deleteTime: z.string().optional(),
  text: z.string().optional(),
  argumentText: z.string().optional(),
  thread: z.object({ name: z.string().optional() }).optional(),
  annotations: z.array(annotation).optional(),
  attachment: z.array(attachment).optional(),
  quotedMessageMetadata: quoted.optional(),
  slashCommand: z.object({}).optional(),
})
export type ChatMessage = z.output<typeof message>

export const messagePage = z.object({ messages: z.array(message).default([]), nextPageToken: z.string().optional() })

const common = z.object({
  timeZone: z.object({ id: z.string().optional() }).optional(),
  parameters: z.record(z.string(), z.string()).optional(),
  formInputs: z
    .record(z.string(), z.object({ stringInputs: z.object({ value: z.array(z.string()).default([]) }).optional() }))
    .optional(),
})

const payload = z.object({ space: space.optional(), message: message.optional() })

const appEvent = payload.extend({
  type: z.string(),
  eventTime: z.unknown().optional(),
  user: user.optional(),
  common: common.optional(),
  action: z.object({ parameters: z.array(z.object({ key: z.string(), value: z.string() })).optional() }).optional(),
})

const addOnEvent = z.object({
  commonEventObject: common.optional(),
  chat: z.object({
    eventTime: z.unknown().optional(),
    user: user.optional(),
    space: space.optional(),
    messagePayload: payload.optional(),
    appCommandPayload: payload.optional(),
    buttonClickedPayload: payload.optional(),
  }),
})

/** What somebody did in Chat, whichever shape it came in. `message` is theirs, or for a click the card's. */
export interface Interaction extends z.output<typeof payload> {
  kind: 'message' | 'click' | 'other'
  user?: User
  time?: unknown
  timeZone?: { id?: string }
  parameters?: Record<string, string>
  formInputs?: z.output<typeof common>['formInputs']
}

const KINDS: Record<string, Interaction['kind']> = {
  MESSAGE: 'message',
  // A mention that adds the app to a space brings its message along.
  ADDED_TO_SPACE: 'message',
  CARD_CLICKED: 'click',
}

/** Undefined if it is not an event of a Chat app or of an add-on. */
export function readInteraction(json: string): Interaction | undefined {
  const body = parseJson(json)
  const addOn = addOnEvent.safeParse(body).data
  if (addOn) {
    const { user, space, eventTime, messagePayload, appCommandPayload, buttonClickedPayload } = addOn.chat
    const said = messagePayload ?? appCommandPayload
    const kind = said ? 'message' : buttonClickedPayload ? 'click' : 'other'
    return { kind, user, space, time: eventTime, ...(said ?? buttonClickedPayload), ...addOn.commonEventObject }
  }
  const event = appEvent.safeParse(body).data
  if (!event) return undefined
  const { type, user, space, message, eventTime, common, action } = event
  const parameters =
    common?.parameters ?? Object.fromEntries(action?.parameters?.map(({ key, value }) => [key, value]) ?? [])
  return { kind: KINDS[type] ?? 'other', user, space, message, time: eventTime, ...common, parameters }
}

function parseJson(json: string): unknown {
  try {
    return JSON.parse(json)
  } catch {
    return undefined
  }
}

export const spaceOf = (name: string): string => name.split('/').slice(0, 2).join('/')

/** Whether it is one person's conversation with the app, in which the app hears everything. */
export const isDirect = (space: Space | undefined): boolean =>
  space?.singleUserBotDm ?? (space?.spaceType ? space.spaceType === 'DIRECT_MESSAGE' : space?.type === 'DM')
