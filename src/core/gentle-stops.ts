import { plainWords } from './phrases.ts'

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
