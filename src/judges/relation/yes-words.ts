import { fold } from '../words.ts'

/**
 * Model-written ways to say yes and go on. A lone name is a correction, so words that are also names are left out, such as
 * the Spanish "dale". So are words that also decline, such as the French "c'est bon".
 */
const YES = {
  Arabic: 'نعم, تمام, حسنا, موافق, استمر, تابع, أكمل',
  Chinese:
    '继续, 繼續, 好的, 好, 可以, 是的, 行, 对, 對, 没问题, 沒問題, 确认, 確認, 同意, 开始, 開始, 执行, 執行, 接着做, 就这样做',
  Czech: 'ano, pokračuj, pokračujte, v pořádku',
  Dutch: 'ga door, ga verder, ga je gang, doe maar, prima, akkoord, is goed',
  French: "oui, d'accord, vas-y, allez-y, continuez, continuer, ça marche, ça me va, parfait, fais-le, très bien",
  German:
    "ja, weiter, mach weiter, weitermachen, mach das, leg los, los geht's, passt, einverstanden, in ordnung, klingt gut, sieht gut aus, genau, fortfahren",
  Hindi: 'हाँ, हां, ठीक है, जारी रखें, जारी रखो, आगे बढ़ो',
  Indonesian: 'lanjut, lanjutkan, iya, oke, setuju',
  Italian: "sì, va bene, vai pure, vai avanti, procedi, prosegui, d'accordo, perfetto, fallo",
  Japanese: 'はい, 続けて, 続行, 進めて, 続きを, お願いします, 了解, いいよ, やって',
  Korean: '네, 응, 계속, 계속해, 진행, 진행해, 좋아, 좋아요',
  Polish: 'tak, kontynuuj, dalej, dobrze, zgoda, zrób to',
  Portuguese:
    'sim, continua, continuar, prossiga, prossegue, pode, pode ser, pode seguir, pode continuar, pode fazer, segue, avança, está bem, tá bom, parece bem, parece-me bem, parece bom, perfeito, beleza',
  Russian:
    'да, давай, продолжай, продолжайте, продолжить, дальше, делай, хорошо, ок, отлично, согласен, согласна, поехали',
  Spanish:
    'sí, vale, adelante, continúa, sigue, procede, hazlo, de acuerdo, está bien, me parece bien, perfecto, claro',
  Swedish: 'fortsätt, kör på, det låter bra',
  Turkish: 'evet, tamam, devam, devam et',
  Ukrainian: 'так, продовжуй, далі, добре, гаразд',
  Vietnamese: 'tiếp tục, đồng ý, được, làm đi',
}
const ALL_YES = Object.values(YES).join(', ')
const COURTESY = `ok, por favor, gracias, obrigado, obrigada, merci, s'il te plaît, s'il vous plaît, bitte, danke, grazie, per favore, proszę, lütfen, пожалуйста, спасибо,
  будь ласка, 请, 請, 吧, 谢谢, ください, 주세요, 줘`
/** A yes takes a few words, and a longer text would only cost time. */
const LONGEST = 80
const UNSPACED = /[\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff]/

const longestFirst = (phrases: string): string[] =>
  fold(phrases)
    .split(/,\s+/)
    .sort((a, b) => b.length - a.length)

let known: { yeses: Set<string>; phrases: string[] } | undefined

/** Whether the words are nothing but a yes and courtesy, in another language than English. */
export function agreesInOtherLanguage(words: string): boolean {
  if (words.length > LONGEST) return false
  known ??= { yeses: new Set(longestFirst(ALL_YES)), phrases: [',', '.', ...longestFirst(`${ALL_YES}, ${COURTESY}`)] }
  let agrees = false
  for (let rest = words; rest !== ''; ) {
    const phrase = known.phrases.find(
      (each) => rest.startsWith(each) && (rest[each.length] === ' ' || UNSPACED.test(each)),
    )
    if (!phrase) return false
    agrees ||= known.yeses.has(phrase)
    rest = rest.slice(phrase.length).trimStart()
  }
  return agrees
}
