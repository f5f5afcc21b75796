// A marker is one word in lower case, so that it outlasts a slug, an escape and a search.

const FOR_OPERATORS = [
  'goal',
  'metadata',
  'owner',
  'assignee',
  'thread',
  'operatorId',
  'approver',
  'undescribedTool',
  'privateTool',
  'privateDescription',
  'operatorsDescription',
  'args',
  'editedArgs',
  'preview',
  'reason',
  'meta',
  'output',
  'liveOutput',
  'progress',
  'lateOutput',
  'toolFault',
  'invalidCall',
  'permitTool',
  'permitDescription',
  'permitOutput',
  'thought',
  'activity',
  'activityDetails',
  'memo',
  'cause',
  'stopBasis',
  'relationBasis',
  'rejection',
  'typedRejection',
  'lateRejection',
  'staffQuestion',
  'staffContext',
  'staffOption',
  'staffAnswer',
  'operatorsQuestion',
  'operatorsAnswer',
  'scriptQuestion',
  'internalNote',
  'internalFileName',
  'internalFile',
  'operatorsNote',
  'calendar',
  'calendarId',
  'takeOverReason',
  'recommendation',
  'verdict',
  'summary',
  'summaryFault',
  'storeFault',
  'newPreview',
  'newDescription',
  'failedOutput',
  'unknownOutcome',
  'unsentId',
  'budgetNotice',
  'restoreNotice',
  'wakeNote',
  'wakeKey',
  'operatorsReminder',
  'changedFile',
  'checkpoint',
] as const

/** For operators and for one participant. */
const PERSONAL = ['id', 'question', 'option', 'answer', 'note', 'typedCode', 'reminder'] as const

/** For everybody who may enter the session. */
const SHARED = ['title', 'message', 'file', 'reply', 'description', 'wording', 'permit', 'talk'] as const

export const PARTICIPANTS = ['pat', 'kim', 'namesake', 'double'] as const
export type Participant = (typeof PARTICIPANTS)[number]

const word = (...parts: string[]) => `zq${parts.join('').toLowerCase()}qz`

export const secret = (kind: (typeof FOR_OPERATORS)[number]) => word('operators', kind)
export const own = (who: string, kind: (typeof PERSONAL)[number]) => word('only', who, kind)
export const shared = (kind: (typeof SHARED)[number]) => word('all', kind)

export const CURRENCY = 'XTS'
export const OPERATORS_ZONE = 'Pacific/Chatham'

/** The fields that take no word of ours. A code begins with 1 to 9, so a participant's guess of 0000 is none. */
const PATTERNS = {
  currency: new RegExp(`\\b${CURRENCY}\\b`),
  zone: new RegExp(OPERATORS_ZONE),
  code: /"code":"\d|(?:approve|reject) [1-9]\d{3}\b/,
  mode: /"(?:auto|guided)"/,
  turnBudget: /turn_budget/,
  sessionBudget: /session_budget/,
  dayBudget: /day_budget/,
  spending: /"spent":|"untilAt":/,
  restore: /"restore"|was backed up/,
  lapsedConsent: /"(?:why|sentBack)":"(?:gate|mode|allowance)"/,
  stopMark: /"sentAt":/,
  evidence: /"editedTo":/,
  uncited: /"uncitedCount":/,
  stopCause: /The session was (?:concluded|ended|restarted)\./,
}

export const SECRETS = [...FOR_OPERATORS.map(secret), ...Object.keys(PATTERNS)]
export const SHARED_MARKERS = SHARED.map(shared)
export const markersOf = (who: Participant) => PERSONAL.map((kind) => own(who, kind))

export const wordsIn = (text: string): string[] => text.toLowerCase().match(/zq[a-z]+?qz/g) ?? []

/** The markers in a text, and in the files that it carries. */
export function markersIn(text: string): Set<string> {
  const files = [...text.matchAll(/base64,([\w+/=]+)/g)].map(([, data = '']) => atob(data))
  const patterns = Object.entries(PATTERNS).filter(([, pattern]) => pattern.test(text))
  return new Set([...[text, ...files].flatMap(wordsIn), ...patterns.map(([name]) => name)])
}
