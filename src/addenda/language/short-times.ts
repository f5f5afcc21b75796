/** "Sat", "sun" and "wed" are words too, so they need one of these before them, or a time of day after. */
const ambiguous = (short: string): RegExp =>
  new RegExp(
    `(?<=\\b(?:on|by|next|this|due|til|till|until|before|for|is|its|it's) )${short}\\b|\\b${short}(?= (?:at |the )?\\d| morning| night)`,
    'gi',
  )

const SHORT_TIMES: [RegExp, string][] = [
  [/\b(?:tmrw?|tmw|tomoz|tomo|2moro|tomm?or+ow)\b/gi, 'tomorrow'],
  [/\bmon\b(?<!'mon)/gi, 'Monday'],
  [/\btues?\b/gi, 'Tuesday'],
  [/\bweds\b/gi, 'Wednesday'],
  [ambiguous('wed'), 'Wednesday'],
  [/\bthu(?:rs?)?\b/gi, 'Thursday'],
  [/\bfri\b/gi, 'Friday'],
  [ambiguous('sat'), 'Saturday'],
  [ambiguous('sun'), 'Sunday'],
  [/\bnxt\b/gi, 'next'],
  [/\bwk(s?)\b/gi, 'week$1'],
  [/\bwke?nd\b/gi, 'weekend'],
]

/** The text with "tmrw", "thurs" and the like written out. */
export const withTimesInFull = (text: string): string =>
  SHORT_TIMES.reduce((long, [short, full]) => long.replace(short, full), text)
