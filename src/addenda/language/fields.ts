import { setOf } from './vocabulary.ts'

/** The things of each field of life, as base forms. */
export const FIELDS = {
  health: setOf(`
    doctor dentist appointment surgery operation scan mri x-ray ultrasound biopsy blood prescription refill medication
    medicine med pill antibiotic pharmacy hospital clinic physio therapy therapist counsellor counselor specialist
    cardiologist optician referral pain knee ankle hip shoulder headache migraine cough fever rash flu vaccination
    vaccine jab injection checkup check-up diet gym tooth cholesterol chemo treatment sleep marathon weight sugar diabetes
    thyroid pregnancy midwife pediatrician dermatologist surgeon nurse allergy anxiety depression workout yoga
    smoking alcohol memory hearing mammogram colonoscopy dose inhaler brace`),
  robotics: setOf('robot robotics servo actuator gripper drone lidar arduino motor'),
  publications: setOf('paper manuscript article chapter journal abstract novel publisher editor preprint blog draft'),
  research: setOf('experiment dataset hypothesis lab sample survey grant research thesis dissertation analysis'),
  art: setOf(
    'painting drawing sketch song music album portrait exhibition gallery poem illustration canvas piano guitar',
  ),
  logistics: setOf(`
    flight train ticket hotel passport visa trip luggage parcel package delivery airport car van rental holiday vacation
    licence license permit tyre tire mechanic truck engine brake bike cruise reservation`),
  family: setOf(`
    mom dad parent sister brother son daughter kid child wife husband partner grandma grandpa grandmother grandfather
    aunt uncle niece nephew family baby dog cat puppy vet house flat apartment kitchen garden garage boiler furnace roof
    gutter fence tap faucet sink dishwasher fridge washer landlord plumber electrician builder contractor wedding
    birthday anniversary funeral party gift present sitter babysitter nursery daycare school teacher tutor college mover
    porch basement attic ceiling bedroom shed heater heating mould mold leak roofer roommate granddaughter grandson
    cousin girlfriend boyfriend friend fiance fiancee toddler christmas thanksgiving easter reunion graduation neighbor neighbour`),
  strategy: setOf('strategy roadmap career retirement pension vision goal milestone mortgage saving'),
  tasks: setOf(`
    tax bill rent insurance invoice refund deposit loan debt bank budget lease contract paperwork subscription claim
    utility fee payment credit finance benefit scholarship accountant lawyer solicitor council`),
  work: setOf(`
    code bug script app api repo branch pull-request test server database website site project report presentation slide
    meeting interview client boss exam essay homework course tutorial wiki css game library function file portfolio job
    resume cv application proposal assignment degree certificate certification feature migration release documentation`),
}

const OF_LIFE = [FIELDS.health, FIELDS.family, FIELDS.logistics, FIELDS.strategy, FIELDS.tasks]
const CAREER = setOf(
  'interview exam job resume cv degree thesis dissertation boss manager promotion salary internship midterm',
)

/** Whether these things are dealt with away from the conversation, over days. */
export const isOfLife = (terms: readonly string[]): boolean =>
  terms.some((term) => CAREER.has(term) || OF_LIFE.some((field) => field.has(term)))

/** Whether they belong to any field at all, as a cup of tea does not. */
export const isOfNote = (terms: readonly string[]): boolean =>
  terms.some((term) => Object.values(FIELDS).some((field) => field.has(term)))
