/** Everyday subjects. A request on one that the plan has nothing to do with is evidence of an unrelated message. */
const SUBJECTS = {
  weather: 'weather forecast rain raining snow snowing sunny humidity umbrella climate temperature?',
  dining: `restaurant eat eating food dinner lunch breakfast brunch supper eatery diner dine dining cuisine cafe hungry meal snack pizza sushi recipe cook
    table? bite?`,
  lodging: 'hotel motel hostel accommodation lodging house? room? stay? staying?',
  housing: 'apartment condo house? home? property? properties?',
  journeys: 'flight fly flying plane airline airfare fare? bus coach vacation trip travel traveling travelling train?',
  rides: 'cab taxi ride uber lyft traffic?',
  carHire: 'car vehicle',
  films: 'movie film flick cinema video? showtime subtitle theater? theatre? watch? watching?',
  music: 'music song jazz album playlist radio podcast tune? track? listen? listening? speaker? player? tv?',
  outings: `concert festival attraction tourist outing entertainment museum sightseeing sport baseball football basketball soccer
    event? gig? game? match? activity? activities?`,
  money: 'bank money cash savings payment invoice? bill? dollar buck balance? fund? pay? transfer? checking? account?',
  care: `doctor physician dentist dermatologist gynecologist ophthalmologist therapist psychologist psychiatrist salon stylist haircut hairdresser
    hair barber specialist? practitioner? appointment?`,
  schedule: 'calendar agenda alarm reminder meeting timer? appointment? availability?',
  trivia: 'joke poem riddle news headline capital population president planet tallest born story? history?',
}

/** A word marked `?` means something else at a terminal: a table, an event, a property. */
const ENTRIES = Object.entries(SUBJECTS).flatMap(([subject, words]) =>
  words.split(/\s+/).map((word) => ({ subject, word: word.replace('?', ''), isAmbiguous: word.endsWith('?') })),
)
const withPlurals = ENTRIES.flatMap((entry) =>
  ['', /(?:s|ch)$/.test(entry.word) ? 'es' : 's'].map((ending) => ({ ...entry, word: entry.word + ending })),
)
const ENTRIES_BY_WORD = Map.groupBy(withPlurals, ({ word }) => word)

/** Subjects that are said in several words, and the one word for each. */
const PHRASES = [
  [
    /\b(?:something|anything|things?|stuff|places?|spots?) (?:\w+ )?to (?:do|see|visit)\b|\bto (?:a|see a) (?:play|show)\b/g,
    'outing',
  ],
  [/\b(?:place|somewhere) to (?:live|rent)\b/g, 'apartment'],
  [/\b(?:place|somewhere) to (?:sleep|crash)\b/g, 'hotel'],
  [/\b(?:one.way|out of town|go somewhere|round.trip)\b/g, 'trip'],
  [/\bwake me(?: up)?\b/g, 'alarm'],
  [/\bam i (?:free|available|busy)\b/g, 'calendar'],
] as const

export const withSubjectsNamed = (words: string): string =>
  PHRASES.reduce((named, [phrase, word]) => named.replace(phrase, `$& ${word}`), words)

/** The subjects that the words may be about. */
export function subjectsOf(words: readonly string[]): Set<string> {
  const subjects = new Set<string>()
  for (const word of words) for (const { subject } of ENTRIES_BY_WORD.get(word) ?? []) subjects.add(subject)
  return subjects
}

/** Whether one of the words can only be about an everyday subject. */
export const hasPlainSubject = (words: readonly string[]): boolean =>
  words.some((word) => ENTRIES_BY_WORD.get(word)?.some(({ isAmbiguous }) => !isAmbiguous))
