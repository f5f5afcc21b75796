import type { STICKERS } from '../../core/notes.ts'

export type Field = keyof typeof STICKERS

/**
 * Base forms of words that turn up in one matter, by field of life. They carry what was learnt about one word over to
 * its neighbours, and let "the plumber came" end "the tap is leaking".
 */
const THEMES: Partial<Record<Field, Record<string, string>>> = {
  health: {
    clinic: `doctor dr appointment clinic specialist consultant referral nurse checkup check-up cardiologist neurologist
      dermatologist pediatrician paediatrician oncologist diagnosis diagnose symptom`,
    hospital: `hospital surgery surgeon operation op ward icu discharge admit procedure chemo chemotherapy radiotherapy
      cancer stroke pneumonia stitch hernia gallbladder stent dialysis hospice`,
    screening: `scan mri x-ray xray ultrasound biopsy blood bloodwork mammogram colonoscopy ecg cholesterol thyroid
      lump mole benign smear diabetes iron tumor tumour`,
    medicine: `prescription refill medication medicine med pill tablet antibiotic pharmacy chemist dose inhaler insulin
      statin vaccine vaccination jab injection booster prescribe`,
    injury: `knee ankle hip shoulder wrist elbow neck foot heel toe leg arm rib hamstring sciatica physio physiotherapy
      sprain fracture crutch limp swollen sore stiff ache pain hurt injury arthritis`,
    illness: `cough fever flu covid throat infection virus sick ill unwell poorly chest sinus ear stomach nausea vomit
      asthma allergy chickenpox bronchitis`,
    skin: 'rash eczema itch itchy skin acne hive shingle blister',
    head: 'headache migraine dizzy dizziness vertigo concussion',
    eyes: 'eye optician optometrist cataract vision',
    teeth: 'dentist dental tooth toothache molar filling crown gum orthodontist brace denture',
    sleep: 'sleep insomnia sleepless apnea apnoea',
    mind: 'therapy therapist counsellor counselor anxiety depression burnout dementia psychiatrist',
    fitness: 'marathon race 5k 10k gym workout diet weight triathlon yoga smoking cigarette vape alcohol sober',
    pregnancy: 'pregnant pregnancy midwife maternity ivf birth newborn',
  },
  robotics: { robots: 'robot robotics servo actuator gripper drone lidar arduino motor' },
  publications: {
    writing: 'paper manuscript article chapter journal abstract novel publisher editor preprint blog draft reviewer',
  },
  research: {
    research: 'experiment dataset hypothesis lab sample survey grant research thesis dissertation analysis viva phd',
  },
  art: {
    pictures: 'painting drawing sketch portrait exhibition gallery poem illustration canvas pottery quilt',
    music: 'song music album piano guitar violin choir band gig concert recital audition rehearsal',
  },
  logistics: {
    travel: `flight fly train ticket hotel trip travel luggage airport airline holiday vacation cruise reservation
      airbnb booking`,
    papers: 'passport visa permit embassy consulate citizenship residency immigration',
    parcels: 'parcel package delivery deliver courier shipment supplier',
    car: `car van truck tyre tire mechanic engine brake clutch mot garage exhaust windscreen windshield gearbox
      transmission alternator tractor bike`,
    driving: 'licence license driving dmv dvla',
  },
  family: {
    pets: 'dog cat puppy kitten vet paw horse rabbit kennel',
    plumbing: 'plumber tap faucet sink leak drip pipe drain toilet washer flood',
    heating: 'boiler furnace heating heater radiator thermostat hvac ac',
    building: `roof roofer gutter fence builder contractor ceiling damp mould mold attic basement loft porch shed
      electrician wiring renovation renovate kitchen bathroom garden tile`,
    appliances: 'dishwasher fridge freezer dryer washing oven appliance',
    housing: `house flat apartment landlord landlady tenant lease deposit mover realtor viewing roommate flatmate
      eviction condo`,
    wedding: 'wedding marry bride groom bridesmaid engagement venue',
    parties: 'birthday party anniversary gift present christmas thanksgiving easter reunion graduation christening',
    loss: 'funeral eulogy memorial probate',
    school: 'school teacher tutor nursery daycare sitter babysitter kindergarten preschool bully',
  },
  strategy: { future: 'strategy roadmap career retirement retire pension goal milestone mortgage saving' },
  tasks: {
    tax: 'tax accountant irs hmrc vat',
    bills: 'bill rent utility fee payment subscription electricity fine overdue',
    owed: 'invoice refund reimbursement owe chargeback',
    bank: 'bank loan debt credit overdraft budget finance',
    insurance: 'insurance insurer claim premium adjuster warranty',
    law: 'lawyer solicitor attorney court hearing council appeal contract divorce custody jury',
    forms: 'form paperwork application benefit scholarship registration renewal renew',
  },
  work: {
    jobs: 'job interview resume cv recruiter offer hire internship promotion salary redundancy layoff',
    study: `exam midterm quiz essay homework assignment coursework course degree certificate certification college
      university uni semester grade revise revision`,
    office: 'report presentation slide deck meeting client boss manager proposal pitch audit conference board demo',
    products: 'app website site project portfolio game tutorial wiki release launch migration feature documentation',
    code: 'code bug script api repo branch pull-request test server database css library function file',
  },
}

interface Theme {
  name: string
  field: Field
}

const THEME_OF_WORD = new Map(
  Object.entries(THEMES).flatMap(([field, themes]) =>
    Object.entries(themes).flatMap(([name, words]) =>
      words.split(/\s+/).map((word): [string, Theme] => [word, { name, field: field as Field }]),
    ),
  ),
)

export const themeOf = (lemma: string): Theme | undefined => THEME_OF_WORD.get(lemma)

export const isMedical = (lemma: string): boolean => {
  const theme = themeOf(lemma)
  return theme?.field === 'health' && theme.name !== 'fitness'
}
