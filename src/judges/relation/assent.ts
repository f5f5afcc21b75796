import { after, containing, oneOf, startingWith } from '../words.ts'

const GOOD = oneOf(`
  good, great, fine, right, correct, perfect, ok, okay, alright, excellent, wonderful, fantastic, awesome, lovely, nice, cool, super, superb,
  terrific, brilliant, ideal, accurate, true, acceptable, amazing, splendid, fabulous, spot on, confirmed, approved, agreed, all set, in order, on point`)

/** A clause of nothing but approval and the small words around it is a yes: "that would work very well for me". */
const APPROVAL = `(?:right|dead) on, the (?:right|correct) one, go right ahead, keep going, ${GOOD}, exact(?:ly)?, precisely, perfectly, correctly, works?, suit(?:s|ed|able)?, fits?, satisfactory, agreeable, helpful, nicely,
  alrighty, okey(?: dokey)?, a-ok, affirmed, deal, very well, checks? out, all for it, (?:my|the) (?:plan|request|wish|choice|case|idea), (?:that is|thats) so(?= (?:[,.] |$)),
  confirm, approve, agree, accept, happy, glad, pleased, satisfied, proceed, go ahead, (?:got|nailed) (?:it|that|everything), on the money,
  (?:what|how|as|the one|all) (?:i|id|im|we) (?:would |was |am |had |have )?(?:want(?:ed|ing)?|need(?:ed)?|said|meant|asked for|requested|like|in mind|looking for|thinking|after)(?: to do| it)?,
  (?:i|we|id) (?:do |would )?(?:want|like|love|need)(?: to do)? (?:that|this|it), like a (?:good |great )?(?:plan|winner|deal), (?:that|it) (?:will|would|should) do`
const APPROVES = containing(APPROVAL)
const IN_APPROVAL =
  startingWith(`${APPROVAL}, that, this, it, those, these, they, everything, all, thats, thatll, thatd, its, itll, everythings,
  is, are, be, was, will, would, should, does, do, have, got, sounds?, seems?, looks?, appears?, i, im, am, you, youve, youre, can, may,
  (?:to|for|with|by) (?:me|us), me, my, your, to, with, of, the, a, about, out, very, really, just, quite, pretty, so, well, much, now, enough, sure, yes,
  absolutely, totally, completely, definitely, indeed, think, believe, said, heard, understood, details, information, info, plans?, idea, choice, job, news,
  like, best, most,  for (?:all|both) of us,  needs, booking, reservation, thanks?, please`)

/** A yes whatever follows. */
const YES = startingWith(
  'yes(?: sir)?, (?:ok|okay|sure|correct)(?= (?:i|is|are|do|does|can|could) ), yeah?, yah?, ye[ps], yup, yeap, aye, absolutely, definitely, certainly, indeed, affirmative, lgtm, sgtm, 👍, 👌, ✅',
)

/** A yes if its clause ends there. */
const YES_PHRASE = startingWith(`
  (?:thats|that is|this is) (?:it|the one|the plan|(?:much )?better), (?:sounds|seems|looks) (?:like a plan|(?:much )?better), (?:that (?:will|would|should)|thatll) do(?: it)?,
  (?:you have|thats about) it, (?:(?:it|that) (?:sure )?|sure )(?:is|does|will|would), (?:i (?:do|would|am)|you (?:are|did|do))(?= (?:[,.] |$)), (?:im|i am) (?:sure|positive|certain),
  (?:you (?:can|may) )?(?:go ahead|proceed|continue|carry on|go on)(?: with (?:it|that|the (?:booking|reservation|purchase|payment|transfer)))?, go for it, lets go, make it so, (?:please )?do(?: (?:it|that|so))?(?= (?:[,.] |please |now |$)),
  (?:lets |you can )?(?:do|ship|send|run|book|reserve|buy|purchase|play|start|schedule|make|complete|finalize|confirm|go with)\
 (?:it|that|this|them|the (?:booking|reservation|purchase|payment|transfer|appointment))(?: for me)?, ill take it,
  no (?:problems?|issues?|objections?|changes?)(?: needed)?, why not, of course, by all means, for sure, sure(?: thing)?, well done, roger(?: that)?, bingo, y, kk?`)

const HEDGE = oneOf(
  'barely, hardly, scarcely, nearly, mostly, partly, partially, only, rarely, formerly, previously, supposedly, apparently',
)
/** Any other word may turn it round, as in "that is not right" and "that was already fine". */
const IN_PRAISE = oneOf(`
  is, are, was, be, will, would, should, does, do, have, got, sounds?, seems?, looks?, appears?, works?, out, it, that, all, everything, just, so, very, quite, pretty,
  most, more than, indeed, sure, about, like, an?, (?!${HEDGE} )[a-z]+ly`)

/** "That sounds positively wonderful": a verdict on the plan that ends in approval is a yes. */
const PRAISE = new RegExp(
  `^${oneOf('that, thats, this, it, its, everything, all, sounds, seems, looks, you, youve')} (?:${IN_PRAISE} ){0,4}${GOOD} (?:(?:to|for|with) (?:me|us) )?(?=[,.] |$)`,
)

export const THANKS = startingWith(`
  (?:many )?thanks?(?: you)?(?: (?:so|very) much| a lot| a bunch)?(?: for (?:that|this|(?:your|the) help|asking|confirming))?, thx, ty, cheers, (?:i |much )?appreciated?(?: it| that)?`)

/** Words that neither agree nor object. */
const COURTESY = new RegExp(
  `${THANKS.source}|${
    startingWith(`please, pls, by the way, btw, (?:quick|one more) (?:question|thing), next(?= ,), (?:hi|hello|hey)(?: there)?,
      good (?:morning|afternoon|evening), oh, ah, well(?! done), so, now, and, also, then, [.,], 🙏, 🙂, 😊`).source
  }`,
)

/** "Is that right" holds the same words as "that is right". */
const ASKS = startingWith('is, are, was, will, would, should, does, do (?:you|they|i), have, can, may')
const CLAUSE_ENDS =
  /^(?:$|[,.] |(?:and|also|please|thanks?|now|what|whats|when|where|wheres|how|which|who|tell|give|get|let) )/
/** Where the next clause has lost its comma: "that works do they have parking". */
const NEXT_CLAUSE =
  / (?=(?:do|does|is|are|can|could|may|will|would) (?:you|they|i|it|there|the|this|that) |id like |i (?:need|want|would|also) )/

export const withoutCourtesy = (words: string): string => after(COURTESY, words)

/** What a sentence says after the yeses and thanks that it opens with. */
export function afterAssent(sentence: string): string {
  let rest = withoutCourtesy(sentence)
  for (let next = afterYes(rest); next !== undefined; next = afterYes(rest)) rest = withoutCourtesy(next)
  return rest
}

function afterYes(words: string): string | undefined {
  const yes = YES.exec(words)?.[0]
  if (yes) return words[yes.length] === '?' ? undefined : words.slice(yes.length)
  const praise = PRAISE.exec(words)?.[0]
  if (praise) return words.slice(praise.length)
  const next = words.search(NEXT_CLAUSE)
  const opener = yesOpening(words) ?? (next < 0 ? undefined : yesOpening(words.slice(0, next + 1)))
  return opener === undefined ? undefined : words.slice(opener.length)
}

function yesOpening(clause: string): string | undefined {
  const approval = clause.slice(0, clause.length - after(IN_APPROVAL, clause).length)
  const openers = [APPROVES.test(approval) && !ASKS.test(approval) ? approval : undefined, YES_PHRASE.exec(clause)?.[0]]
  return openers.find((phrase) => phrase && CLAUSE_ENDS.test(clause.slice(phrase.length)))
}
