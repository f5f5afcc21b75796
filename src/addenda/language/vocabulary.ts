export const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/))

export const TIME_NOUNS = setOf(`
  time moment second sec minute min hour day night morning afternoon evening week weekend month year today tonight
  tomorrow yesterday noon midnight monday tuesday wednesday thursday friday saturday sunday january february march
  april may june july august september october november december am pm while end asap eod atm meantime meanwhile future`)

/** Nouns that name nothing that one could recognise later. */
export const VAGUE_NOUNS = setOf(`
  thing stuff something anything nothing everything someone somebody anyone everyone one way bit lot ton couple kind
  sort type part rest look try go shot point idea sense reason case fact example question answer problem trouble
  help need use chance guy man people person other bunch side top bottom start place deadline reminder todo note mind
  lol lmao haha btw brb ok okay yeah yeh yep yup ya hey hi oh hmm thanks thank please sorry sure cool luck work
  detail step option change result update progress attention care touch eye home bed break nap shower lunch dinner
  breakfast food coffee tea bathroom bit none mine yours ones ur im tho cause cuz etc half finger loop line others right link number creation
  all head hand issue noise code function value method page name version object screenshot output reference`)

export const FAMILY = setOf(`
  mom mum mother dad father parent sister brother son daughter kid child wife husband partner girlfriend boyfriend
  grandma grandmother grandpa grandfather aunt uncle cousin niece nephew friend neighbor neighbour family`)

/** Many things are owed to one person, so a shared person alone doesn't make two mentions one topic. */
export const PEOPLE = new Set(FAMILY).union(
  setOf(`boss manager colleague team client customer editor landlord teacher supervisor advisor accountant lawyer doctor
    gp dentist vet`),
)

/** Things that happen at a time, as opposed to things that one does by then. */
export const OCCASIONS = setOf(`
  appointment interview exam test quiz surgery operation scan mri biopsy checkup check-up injection vaccination meeting
  presentation talk demo review defense defence viva audition recital concert match race marathon tournament hackathon
  summit conference wedding birthday anniversary funeral party graduation reunion flight trip holiday vacation visit
  hearing inspection viewing launch release move physio therapy dentist doctor vet class course session procedure ultrasound x-ray chemo
  assessment ceremony christening gig retreat workshop consultation follow-up`)

const FEELINGS = new Map<string, number>(
  (
    [
      [1, 'terrified devastated heartbroken panicking desperate dreading dread grieving furious hopeless'],
      [
        0.8,
        'worried worry worries worrying anxious scared scare scares scaring frightened afraid stressed stressing stressful overwhelmed nervous upset freaking',
      ],
      [0.6, 'frustrated frustrating sad angry guilty lonely exhausted concerned thrilled excited hurts pain urgent'],
      [0.3, 'stuck struggling annoying annoyed important sadly unfortunately ugh hate awful terrible hopefully'],
    ] as const
  ).flatMap(([strength, words]) => words.split(' ').map((word) => [word, strength] as const)),
)

/** The strongest word of feeling, from 0 to 1. */
export const emotionOf = (words: readonly { text: string }[]): number =>
  Math.max(0, ...words.map(({ text }) => FEELINGS.get(text) ?? 0))
