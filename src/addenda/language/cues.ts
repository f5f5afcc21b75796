/** How a thing was left open. */
export const KINDS = ['task', 'deadline', 'occasion', 'waiting', 'problem', 'feeling', 'request', 'idea'] as const
export type Kind = (typeof KINDS)[number]

export interface Cue {
  kind: Kind
  /** Matched against lower-case words with one space between them. What follows the match is what it is about. */
  pattern: RegExp
  promise: number
  /** Whether a verb comes next. */
  verb?: true
  /** Whether what it is about comes before the match. */
  subjectFirst?: true
}

const ADVERBS =
  '(?:(?:still|really|also|just|definitely|probably|basically|actually|finally|currently|honestly|certainly|then|only|even|do|now|maybe|first|seriously|already|eventually|soon|likely) )*'

/** `WE` stands for the speaker, and `~` for any adverbs. */
const words = (source: string): RegExp =>
  new RegExp(`(?<=^| )(?:${source.replaceAll('WE', '(?:i|we) ~').replaceAll('~', ADVERBS)})(?: |$)${ADVERBS}`)

const task = (promise: number, source: string): Cue => ({ kind: 'task', promise, verb: true, pattern: words(source) })

/** The first that matches counts. */
export const CUES: Cue[] = [
  task(1, '(?:remind me|(?:do not let me|^do not|must not|can not) forget|(?:need|have) to remember|^remember) to'),
  task(1, '^(?:todo|to do|to-do|note to self|reminder) :'),
  { kind: 'task', promise: 1, pattern: words('remind me (?:about|that|(?:on |at |next |this )?\\w+ to)') },
  task(1, 'WE(?:have )?(?:promised?|agreed|told|said)(?: \\w+){0,2}? (?:to|(?:that )?(?:i|we) (?:would|will))'),
  task(0.9, 'WE(?:keep (?:forgetting|meaning)|have been meaning|forgot|have yet) to'),
  { kind: 'task', promise: 0.9, pattern: words('WE(?:keep|have been) putting off|WEowe|(?:i am|we are) ~behind on') },
  { kind: 'waiting', promise: 0.7, pattern: words('(?:i am|we are|have been|^still|^) ?~waiting (?:for|on|to hear)') },
  { kind: 'waiting', promise: 0.7, pattern: words('WE(?:have not|should|will) ~(?:heard?(?: back)? (?:from|about))') },
  { kind: 'waiting', promise: 0.7, pattern: words('(?:said|promised) (?:he|she|they) (?:would|will)'), verb: true },
  task(0.9, '(?:i|we|^) ?still have not|WEhave not(?= .* yet)'),
  task(0.9, '(?:WE|^~)(?:will ~)?(?:need|have|have got|got) to|WEmust|(?:i am|we are) ~(?:supposed|meant) to'),
  task(
    0.8,
    'WE(?:will|shall)(?: ~(?:(?:try|attempt) (?:to|and)|make sure to|be sure to|go and))?|^will(?! (?:you|it|the|this|that|i|we) )',
  ),
  task(0.8, '(?:i am|we are) ~(?:going|planning|hoping|aiming) to|WE(?:plan|intend|decided) (?:to|on)'),
  task(0.6, 'i ~(?:should|ought to|had better|would better)'),
  task(0.5, '(?:i am|we are|i have been) ~(?:trying to|thinking (?:of|about))|i was thinking (?:of|about)'),
  task(0.5, 'i (?:also|still|really|eventually) (?:want|would like) to|i would love to|i (?:hope|aim) to'),
  task(
    0.5,
    '(?:i|^) ?(?:may|might) ~(?:(?:have|need|try) to)?|i am hope\\w+ i can|(?:my|the) (?:next step|goal|plan) is to',
  ),
  {
    kind: 'task',
    promise: 0.6,
    pattern: words(
      '(?:i am|we are|i have been) ~(?:work(?:ing?) on|preparing|studying for|training for|saving (?:up )?for|learning|building|developing|redoing)',
    ),
  },
  {
    kind: 'deadline',
    promise: 0.9,
    subjectFirst: true,
    pattern: words(
      '(?:is|are) ~due(?! to)|due (?:on|by|in|next|this|tomorrow|\\w+day)|deadline|expires?|runs? out|closes',
    ),
  },
  {
    kind: 'deadline',
    promise: 0.9,
    subjectFirst: true,
    pattern: words('(?:needs?|has|have) to (?:be|go)(?= .*\\b(?:by|before) )|(?:wants|needs|expects)(?= .*\\bby )'),
  },
  { kind: 'task', promise: 0.7, subjectFirst: true, pattern: words('(?:still )?needs (?:an? |to be \\w+ed|\\w+ing)') },
  { kind: 'request', promise: 0.8, verb: true, pattern: words('(?:can|could|would|will) you(?: please)?|^please') },
  {
    kind: 'idea',
    promise: 0.5,
    verb: true,
    pattern: words('we ~should|(?:maybe|later|someday) we (?:could|can)|we could ~(?:also|later)'),
  },
  {
    kind: 'problem',
    promise: 0.5,
    pattern: words(
      '(?:can|could|have) not (?:seem to )?(?:figure(?:d)? out|work out|get(?= .* to )|decide)|can not seem to|' +
        'having (?:\\w+ )?(?:trouble|difficulty|problems|issues) ?(?:with)?|(?:am|been) ~(?:stuck on|struggling (?:with|to))',
    ),
  },
  {
    kind: 'problem',
    promise: 0.5,
    subjectFirst: true,
    pattern: words(
      '(?:is|are|been) ~(?:not working|broken|leaking|hurting|aching|sore|swollen|acting up|getting worse|bothering me|in (?:the )?hospital)|' +
        'keeps (?:crashing|failing|breaking|hurting|leaking|coming back)|hurts|still (?:fails|does not work)|' +
        '(?:have|has) (?:had|been having) (?:\\w+ ){0,3}(?:headaches?|migraines?|pains?|cough|fever|rash|insomnia)',
    ),
  },
  {
    kind: 'feeling',
    promise: 0.3,
    pattern: words(
      '(?:i am|we are|i feel|i have been|^feeling|^) ?(?:\\w+ ){0,3}?(?:worried|anxious|nervous|scared|terrified|stressed(?: out)?|upset|' +
        'overwhelmed|devastated|heartbroken|guilty|panicking|freaking out|excited|thrilled) (?:about|that|of|by|for|over)|i am ~dreading',
    ),
  },
]

/** Before a cue, these make it something that may never be, or somebody else's words. */
export const UNREAL = words(
  'if|unless|whether|suppose|imagine|pretend|not|never|whenever|how|what|why|where|which|when|case|thought|mean|means',
)
export const CONDITIONAL = words(
  '^if|brb|check if|unless|otherwise|in case|every time|always|usually|manually|then (?:i|we) have to',
)
export const AT_ONCE = words(
  'now|right away|brb|real quick|quickly|in a (?:sec|second|minute|min|moment|bit)|first|instead|below|here|as follows',
)
export const DEFERRED = words(
  'later|soon|sometime|someday|eventually|at some point|one day|next|still|yet|after|once|before|until|as soon as|when (?:i|you|we)|get back',
)

export const CALLED_OFF = words(
  'never ?mind|forget (?:about|it|that|the)|no longer|(?:do not|not) (?:need|have|going) to|no need|stop reminding|do not remind|' +
    'cancell?ed|called off|gave up|decided (?:not|against)|not .* any ?more|not .* after all',
)
export const SETTLED = words(
  '(?:is|are|all|was|were|been|got|^) ?(?:~|all )(?:done|finished|complete|completed|sorted|fixed|solved|resolved|sent|paid|booked|submitted|merged|handled|over|ready|taken care of)|' +
    'went (?:really |very )?(?:well|fine|great|ok|okay|badly|smoothly)|(?:is|are|feels?|feeling) (?:much |a lot |all )?(?:better|fine|gone)|' +
    'came (?:back|through)|heard back|got back to|arrived|(?:took|taken) care of|(?:handed|turned) (?:\\w+ ){0,2}in|(?:is|are) in$',
)
export const SOLVED = words(
  '(?:works|working) (?:now|fine|perfectly|great)|(?:that|it|this) (?:worked|works|did it|fixed it)|figured (?:it |that |this )?out|got it (?:to )?work(?:ing)?|(?:fixed|solved) (?:it|that)',
)
export const NOT_YET = words(
  'not|never|almost|nearly|half|halfway|partly|until|once|if|when|will|would|should|could|must|need|needs|wish|hope|to be|to get|started|tried|as soon as',
)
