import { words } from './pattern.ts'

/** How a thing was left open. */
export const KINDS = [
  'task',
  'deadline',
  'occasion',
  'project',
  'waiting',
  'problem',
  'health',
  'feeling',
  'request',
  'idea',
] as const
export type Kind = (typeof KINDS)[number]

export interface Cue {
  kind: Kind
  /** Matched against lower-case words with one space between them. */
  pattern: RegExp
  promise: number
  /** Where what it is about stands: after a verb that comes next, straight after the match, or anywhere in the clause. */
  about: 'verb' | 'rest' | 'clause'
  /** Whether the words themselves say that it has lasted, or will. */
  lasts?: true
}

const cue = (kind: Kind, promise: number, about: Cue['about'], ...sources: string[]): Cue => ({
  kind,
  promise,
  about,
  pattern: words(...sources),
})
const lasting: typeof cue = (...parts) => ({ ...cue(...parts), lasts: true })

const I_AM = '(?:i am|we are|i have been|we have been|^been) ~'
const SOME = '(?:[\\w-]+ ){0,3}'
const AILMENTS =
  'headaches?|migraines?|pains?|cough|fever|rash|insomnia|flu|covid|infection|toothache|backache|lump|stroke|cancer|' +
  'pneumonia|chickenpox|concussion|dizziness|nausea|asthma|(?:panic|heart) attacks?|(?:a|bad|nasty) (?:fall|cold)(?! \\w+(?<!on|last|since|for|and|all|this|yesterday)\\b)'
const BODY = 'back|knee|ankle|wrist|shoulder|hip|neck|foot|leg|arm|tooth|throat|stomach|chest|elbow|ear|eye'

/** What a clause on health is about, though the tagger may not take it for a thing. */
export const COMPLAINT = words(AILMENTS, `(?<=(?:my|his|her|lower|left|right|'s) )(?:${BODY})`, 'sleep(?:ing)?|slept')

/** The first that matches counts. */
export const CUES: Cue[] = [
  lasting(
    'task',
    1,
    'verb',
    '(?:remind me|(?:do not let me|^do not|must not|can not) forget|(?:need|have) to remember|^remember) to',
    '^(?:todo|to do|to-do|note to self|reminder) :',
  ),
  lasting('task', 1, 'rest', 'remind me (?:about|that|(?:on |at |next |this )?\\w+ to)'),
  lasting(
    'task',
    1,
    'verb',
    '(?:WE(?:have )?|^)(?:promised?|agreed|offered|volunteered|told|said)(?: \\w+){0,2}? (?:(?<!(?:told|said) .*)to|(?:that )?(?:i|we) (?:would|will))',
  ),
  lasting(
    'task',
    0.9,
    'verb',
    'WE(?:keep (?:forgetting|meaning)|have been meaning|meant|forgot|have yet) to',
    '(?:have not|never|did not) (?:got|gotten|get) a?round to',
  ),
  cue('task', 0.8, 'verb', '(?<!you )(?:wants|asked|told|advised|needs|expects) (?:me|us) to'),
  lasting('idea', 0.7, 'rest', '(?:let us|we can) (?:come back to|revisit|park)'),
  lasting(
    'task',
    0.9,
    'rest',
    'WE(?:keep|have been) (?:putting off|avoiding)|WEowe|WEstill (?:do not have|need an?)',
    `${I_AM}behind (?:on|with)`,
  ),
  lasting(
    'waiting',
    0.7,
    'rest',
    `(?:${I_AM}|^still |^)waiting (?:for|on|to hear)`,
    '(?:WE|^~)(?:have not|should|will) ~(?:heard?(?: back)? (?:from|about))|still no (?:word|news|reply|sign) (?:from|on|about|of)',
    '(?:WE(?:have )?~|^)applied (?:for|to(?= .*(?:job|school|college|universit|program|compan)))',
  ),
  lasting('waiting', 0.7, 'verb', '(?:said|promised) (?:he|she|they) (?:would|will)'),
  lasting(
    'waiting',
    0.7,
    'clause',
    'results? (?:\\w+ ){0,2}(?:should|will|come|take|are due|are expected)',
    '(?:they|he|she) (?:will|should) (?:let (?:me|us) know|get back to|call (?:me|us)|decide)',
    'has not (?:paid|replied|answered|responded|(?:called|written|got|gotten) back)',
    '(?<!(?:^| )(?:i|we|you) )still (?:has|have) not (?!been working)',
  ),
  lasting('problem', 0.6, 'rest', 'still have not (?:figured?|worked) out'),
  lasting('task', 0.9, 'verb', '(?:i|we|^) ?still have not'),
  lasting(
    'task',
    0.8,
    'verb',
    '(?:WE|^)(?:have|did) not(?= .* yet)|(?:have not had|did not get) (?:time|a chance) to',
    'WEhave not(?: even)?(?= (?:packed|booked|started|paid|finished|written|called|sent|told|bought|prepared|renewed|filed) )',
  ),
  cue(
    'task',
    0.9,
    'verb',
    '(?:WE|^~)(?:will ~)?(?:need|have|have got|got) to|WEmust|(?:i am|we are) ~(?:supposed|meant) to',
  ),
  cue(
    'task',
    0.8,
    'verb',
    'WE(?:will|shall)(?: ~(?:(?:try|attempt) (?:to|and)|make sure to|be sure to|go and))?',
    '^will(?! (?:you|it|the|this|that|i|we) )|(?:i am|we are) ~going to|WEdecided to',
  ),
  lasting(
    'project',
    0.7,
    'verb',
    '(?:i am|we are) ~(?:planning|hoping|aiming|determined) (?:to|on)|WE(?:plan|intend|hope|aim) (?:to|on)',
    '(?:my|our) (?:\\w+ )?(?:next step|goal|plan|aim|dream|resolution) (?:\\w+ ){0,3}is to',
  ),
  cue('task', 0.6, 'verb', 'i ~(?:should|ought to|had better|would better)'),
  cue(
    'project',
    0.6,
    'verb',
    `${I_AM}(?:trying to|thinking (?:of|about)|considering)|i was thinking (?:of|about)`,
    'WE(?:want|would like|would love) to|WE(?:may|might) ~(?:(?:have|need|try) to)?',
  ),
  lasting(
    'project',
    0.7,
    'rest',
    `${I_AM}(?:(?:studying|revising|training|preparing|practi[cs]ing|saving(?: up)?) for|learning|renovating|hosting|organi[sz]ing|job hunting)`,
    '(?:WE(?:have )?~|^)(?:signed up for|enrolled (?:in|on)|taken up|started (?:learning|studying|training))',
  ),
  cue(
    'project',
    0.7,
    'rest',
    `${I_AM}(?:work(?:ing?)? on|building|developing|redoing|writing|planning|preparing|looking for|applying)`,
    'WE(?:have )?~started (?:work(?:ing)? on|building|writing|an? (?:new )?)',
  ),
  lasting(
    'project',
    0.7,
    'clause',
    '(?:we are|i am) ~(?:expecting a|pregnant)',
    'WEwant to get (?:back into|fit|in shape|better at)',
  ),
  lasting(
    'deadline',
    0.9,
    'clause',
    '(?:is|are) ~(?:due(?! to)|overdue)|due (?:on|by|in|next|this|tomorrow|\\w+day)|deadline|expires?|runs? out|closes|(?:lease|contract|trial|warranty) ends',
    '(?:needs?|has|have) to (?:be|go)(?= .*\\b(?:by|before) )|(?:wants|needs|expects?|need)(?= .*\\bby )',
  ),
  cue('task', 0.7, 'clause', '(?:still )?needs (?:an? |to be \\w+ed|\\w+ing)'),
  lasting('request', 0.8, 'verb', '(?:can|could|would|will) you(?: please)?|^please'),
  cue('idea', 0.5, 'verb', 'we ~should|(?:maybe|later|someday) we (?:could|can)|we could ~(?:also|later)'),
  lasting(
    'health',
    0.6,
    'clause',
    `(?:have|has|had|having|got|getting|caught|with|from) ${SOME}(?:${AILMENTS})`,
    `(?:${BODY}) (?:(?:is|has|been|feels|keeps|started) )*~(?:hurts|hurting|aches|aching|sore|swollen|stiff|killing me|(?:acting|playing) up|bothering)`,
    `(?:hurt|broke|broken|sprained|twisted|injured|pulled) (?:my|his|her) (?:\\w+ )?(?:${BODY})`,
    "(?:is|am|are|was|been|'s|feeling|got) ~(?:very |quite |so )?(?:sick(?! of)|unwell|poorly|dizzy|ill|diagnosed|admitted|in (?:the )?(?:hospital|icu))",
    '(?:not|barely|hardly|trouble) (?:been )?(?:sleeping|slept)|can not sleep|sleeping (?:badly|terribly)',
    '(?:is|has) not (?:been )?(?:doing|feeling) (?:well|great|good)|not (?:been )?feeling (?:well|great)',
    'came back (?:\\w+ )?(?:high|low|positive|abnormal)',
    'blood (?:pressure|sugar) (?:\\w+ ){1,3}(?:high|low|up)|(?:put me on|prescribed)',
  ),
  lasting(
    'problem',
    0.6,
    'rest',
    'still (?:can|could|do) not (?:seem to )?(?:figure out|work out|get|find|decide|know (?:how|what) to)',
    'WE(?:can|have) not (?:decided?|agreed?)|trying to decide|torn between|(?:not sure|do not know) (?:whether|if) (?:to|(?:i|we) should)|(?:have been|still) (?:stuck on|struggling (?:with|to))',
  ),
  cue(
    'problem',
    0.5,
    'rest',
    '(?:can|could|have) not (?:seem to )?(?:figure(?:d)? out|work out|get(?= .* to ))|can not seem to',
    '(?:having|i have) (?:\\w+ ){0,2}(?:trouble|difficulty|problems?|issues?) with|having (?:\\w+ )?(?:trouble|difficulty)',
    '(?:am|been) ~(?:stuck on|struggling (?:with|to))',
  ),
  cue(
    'problem',
    0.5,
    'clause',
    "(?:is|are|been|'s) ~(?:not (?:working|eating)|broken|leaking|dripping|limping|struggling|being bullied|acting up|getting worse)",
    'keeps (?:forgetting|falling|waking|getting (?:worse|bigger)|crashing|failing|breaking|leaking|dripping|coming back)|still (?:fails|does not work)',
    'broke down|stopped working|will not start|making (?:\\w+ ){1,3}noise',
  ),
  lasting(
    'feeling',
    0.5,
    'rest',
    '(?:i am|we are|i feel|i have been|^feeling|^) ?(?:\\w+ ){0,3}?(?:worried|anxious|nervous|scared|terrified|stressed(?: out)?|upset|' +
      'concerned|overwhelmed|devastated|heartbroken|guilty|panicking|freaking out) (?:about|that|of|by|for|over)',
    'i am ~dreading|i (?:keep worrying|worry|can not stop (?:thinking|worrying)) about',
  ),
  lasting(
    'feeling',
    0.5,
    'clause',
    '(?:i have been|i am|^been|^) ?~(?:feeling|i feel) ~(?:so |very |quite |pretty |a bit )?(?:down|low|lonely|depressed|anxious|burn(?:ed|t) out|overwhelmed)',
    'had (?:an? )(?:\\w+ )?(?:fight|argument|row|falling out)|fell out with|broke up|passed away|(?:got|was|been) (?:laid off|fired|made redundant)|lost (?:my|his|her) job',
  ),
]
