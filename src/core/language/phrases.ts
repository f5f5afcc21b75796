/** Longer texts are never a bare phrase, so they are not even looked at. */
const LONGEST_PHRASE = 1000

const MENTION = /<(?:@|users\/)[\w/-]+>|(?<![\p{L}\p{N}])@[\p{L}\p{N}_.-]+/gu

const STOPS = new Set(['stop', 'pause', 'wait', 'hold on', 'cancel that', 'nevermind', 'never mind', 'abort'])

const YES =
  'y|ya|yes|yeah|yep|yup|ok|okay|k|sure|fine|alright|all right|go|go ahead|go on|go for it|do it|please do|proceed|continue|confirm|confirmed|sounds good|looks good|lgtm|correct|thats right|approve|approved|do that|sure thing|of course|absolutely|carry on'
const COURTESY = 'please|thanks|thank you|thx|now|then'
const ASSENT = new RegExp(`^(?:(?:${COURTESY}) )*(?:${YES})(?: (?:${YES}|${COURTESY}))*$`)
const ONLY_COURTESY = new RegExp(`^(?:(?:${COURTESY})(?: |$))*$`)
const ASSENT_SIGN = /👍|👌|✅/gu
/** Words, light punctuation and skin tones. A question mark or another emoji casts doubt on a yes. */
const UNDOUBTED = /^[\p{L}\s.,!'’\p{Emoji_Modifier}\p{Variation_Selector}-]*$/u

/** Mentions and marks, the verb, the code, and the punctuation before whatever follows. */
const APPROVAL_HEAD = new RegExp(
  String.raw`^(?:${MENTION.source}|[\s/"'“‘\x60*,:])*(?:(approve|reject)(?:d|ed)?\b)?[\s:#]*(\d+\b)?[\s"'”’\x60*.,:;!—–。、،-]*`,
  'iu',
)

const DIGIT = /\p{Nd}/u

/** Writes the digits of every script as 0 to 9. Unicode keeps each set of ten together, in order. */
export function withPlainDigits(text: string): string {
  return text.replace(/(?![0-9])\p{Nd}/gu, (digit) => {
    const point = digit.codePointAt(0) ?? 0
    let before = 0
    while (DIGIT.test(String.fromCodePoint(point - before - 1))) before++
    return String(before % 10)
  })
}

/** One plain character for a wide one, for a digit, or for a mark of writing direction. */
function plainCharacter(character: string): string {
  if (/\p{Bidi_Control}/u.test(character)) return ' '
  return /[\uff01-\uff5e]/.test(character) ? character.normalize('NFKC') : withPlainDigits(character)
}

export const withoutMentions = (text: string): string => text.replace(MENTION, ' ').trim()

/** The words of a short message, without case, punctuation or mentions. Empty for a long one. */
export function plainWords(text: string): string {
  if (text.length > LONGEST_PHRASE) return ''
  return withoutMentions(withPlainDigits(text.normalize('NFKC')))
    .toLowerCase()
    .replace(/['’]/g, '')
    .replace(/[^\p{L}\p{M}\p{N}]+|\p{Variation_Selector}/gu, ' ')
    .trim()
}

/** Whether the message is a stop without asking any judge. */
export function isStopPhrase(text: string, configured: ReadonlySet<string>): boolean {
  const words = plainWords(text)
  return words !== '' && (STOPS.has(words) || configured.has(words))
}

export function isBareAssent(text: string): boolean {
  if (text.length > LONGEST_PHRASE) return false
  const spoken = withoutMentions(text).replace(ASSENT_SIGN, ' yes ')
  return UNDOUBTED.test(spoken) && ASSENT.test(plainWords(spoken))
}

export interface TypedApproval {
  verb: 'approve' | 'reject' | null
  code: string | null
  reason: string
}

/** Reads `approve 4821`, `reject 4821 why`, and the near misses that deserve a hint. */
export function readTypedApproval(text: string): TypedApproval | undefined {
  const start = text.slice(0, LONGEST_PHRASE)
  const [head = '', word, code = null] = APPROVAL_HEAD.exec(start.replace(/\P{ASCII}/gu, plainCharacter)) ?? []
  // A reason stays as it was typed.
  const rest = text.slice(head ? [...start].slice(0, [...head].length).join('').length : 0)
  const verb = word === undefined ? null : word.toLowerCase() === 'approve' ? 'approve' : 'reject'
  // "reject 2 of them" names no code.
  if (verb === 'reject' && code && code.length >= 3) return { verb, code, reason: rest.trim() }
  // "approve 4821 but use staging" is a change of plan, not an approval.
  const bare = rest.length <= LONGEST_PHRASE && !/[?？؟]/.test(rest) && ONLY_COURTESY.test(plainWords(rest))
  return bare && (verb || code?.length === 4) ? { verb, code, reason: '' } : undefined
}

const ENGLISH =
  'wait|hold (?:on|up|off|it)|hang on|pause|not yet|not so fast|(?:one|1|(?:just|gimme|give me) a) (?:sec|second|moment|minute)'
const HARD_WORD = / (?:stop|cancel|abort|kill|halt|never ?mind|no|dont) /

const OTHER_LANGUAGES = [
  'espera|espere|espérate|un momento|um momento|peraí|aguarde|attends|attendez|un instant|aspetta|aspetti|un attimo',
  'warte|warten sie|moment|momentje|wacht|vänta|vent|odota|várj|așteaptă|περίμενε|bekle|bekleyin|bir dakika',
  'подожди|подождите|погоди|секунду|зачекай|зачекайте|почекай|czekaj|poczekaj|zaczekaj|počkej',
  'tunggu|sebentar|khoan|انتظر|لحظة|רגע|صبر کن|잠깐|잠깐만|기다려',
].join('|')
const UNSPACED_SCRIPTS = '(?:ちょっと|请)?(?:等等|等一下|稍等|待って|เดี๋ยว)'

const ENGLISH_WAIT = new RegExp(` (?:${ENGLISH}) `)
/** We don't know these languages' harder words, so nothing else may be in the message. */
const ONLY_WAIT = new RegExp(`^ (?:(?:${OTHER_LANGUAGES}) |${UNSPACED_SCRIPTS} ?)+$`, 'u')

/** Whether a stop only asks to wait, which lets a running action finish. In doubt it doesn't. */
export function isGentleStop(text: string): boolean {
  const words = ` ${plainWords(text)} `
  return ONLY_WAIT.test(words) || (ENGLISH_WAIT.test(words) && !HARD_WORD.test(words))
}
