import { words } from './pattern.ts'

const I_AM = '(?:(?:i am|we are|i have been|we have been|^been) |^)~'

/** Turns of phrase that tend to leave something open. */
const OPENING = {
  must: words(
    '(?:WE|^~)(?:will ~)?(?:need|have|have got|got) to|WE(?:must|should|ought to)|(?:i am|we are) ~(?:supposed|meant) to',
    '(?:wants|asked|told|needs|expects) (?:me|us) to|WE(?:have )?(?:promised|agreed|offered|owe)',
  ),
  undone: words('still (?:have|has) not|have not .* yet|(?:been|keep) (?:meaning|forgetting|putting)|have yet to'),
  will: words('WE(?:will|shall)|(?:i am|we are) ~going to'),
  aim: words(
    `WE(?:plan|intend|hope|aim|want|would like) (?:to|on)|${I_AM}(?:planning|hoping|thinking (?:of|about)|considering)`,
    '(?:my|our) (?:\\w+ )?(?:goal|plan|aim)',
  ),
  busy: words(
    `${I_AM}(?:work(?:ing)? on|building|making|developing|creating|writing|learning|studying|training|saving|organi[sz]ing|preparing|renovating)`,
    'WE(?:have )?~(?:started|signed up|enrolled)',
  ),
  trying: words(`${I_AM}(?:trying to|stuck|struggling|having (?:\\w+ )?(?:trouble|issues?|problems?))`),
  due: words('due(?! to)|overdue|deadline|expires?|runs? out'),
  awaits: words('waiting (?:for|on|to)|not heard|hear back|applied (?:for|to)'),
}

/** Those that bear on whether it is meant, and for when. */
const QUALIFYING = {
  later: words('later|tomorrow|tonight|weekend|someday|eventually|(?:next|this) (?:week|month|year)|(?:on|by) \\w+day'),
  now: words('now|right away|brb|real quick|just|let me|first|instead|(?:and|to) see'),
  unreal: words('if|unless|whether|would|could|might|used to|ago|usually|always|sometimes|every'),
  needless: words('not (?:need|have|want|going) to|no need'),
}

const namesOf = (frames: Record<string, RegExp>, plain: string): string[] =>
  Object.entries(frames).flatMap(([name, pattern]) => (pattern.test(plain) ? [name] : []))

/** The turns of phrase in a clause's plain form, each under one name however it is worded. */
export function framesIn(plain: string): string[] {
  const opening = namesOf(OPENING, plain)
  return [...opening, ...namesOf(QUALIFYING, plain), opening.length > 0 ? 'framed' : 'unframed']
}
