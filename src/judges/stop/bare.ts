import { withoutMentions } from '../../core/language/phrases.ts'
import { startingWith, toWords } from '../words.ts'
import { A_MOMENT, A_WHILE, LEAD_IN, SPEAKING } from './english.ts'
import { leadingPhrase } from './phrasebook.ts'

const LONGEST = 120

/** Unlike "kill", "shut down" or "cancel it", none of these could be work for the agent. */
const STOP_WORDS = startingWith(`
  stopp?(?: (?:it|that|this|there|right there|what(?:ever)? (?:youre|you are) doing|${SPEAKING}))?, s t o p, stahp, stpo, sotp, make (?:it|this|that) stop, mind stopping,
  (?:cancell?|cancle|abort|halt)(?: (?:that|this))?, never ?mind(?: that)?, nevermid, nvm, forget (?:about )?(?:it|that), scratch that, (?:dont|do not) do (?:it|that|this),
  (?:thats |that is )?enough, (?:be )?quiet, shut up, shush, hush, knock it off, cut it out,
  (?:wait(?: up)?|wiat|pause|hold (?:on|up|it)|hang on|give me|gimme)(?: for)? (?:(?:a|one|1) ${A_MOMENT}|${A_WHILE}), (?:a|one|1) ${A_MOMENT},
  wait(?: up)?, wiat, pause, hold (?:on|up|it), hang on, not so fast, 🛑, ⛔, ⏹, ✋, ⏸`)

const PADDING = [
  STOP_WORDS,
  LEAD_IN,
  startingWith('[.?,], and, at once, right away, for now, \\p{Extended_Pictographic}'),
].map(({ source }) => new RegExp(source, 'u'))

/** Whether a message that stops the work says nothing else: only words for stopping, and courtesy. In doubt it says more. */
export function isBareStop(text: string): boolean {
  if (text.length > LONGEST) return false
  let hasStop = false
  for (let words = toWords(withoutMentions(text)); words !== ''; ) {
    const english = PADDING.find((pattern) => pattern.test(words))
    const rest = english ? words.replace(english, '') : words
    const phrase = leadingPhrase(words)
    // The longer reading wins, as it does for the judge.
    if (phrase && phrase.rest.length < rest.length) {
      if (phrase.kind === 'work') return false
      hasStop ||= phrase.kind === 'stop' || phrase.kind === 'wait'
      words = phrase.rest
    } else if (english) {
      hasStop ||= STOP_WORDS.test(words)
      words = rest
    } else return false
  }
  return hasStop
}
