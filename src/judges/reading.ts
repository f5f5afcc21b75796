/** What a local judge makes of a text. */
export interface Reading<Finding> {
  finding: Finding
  /** Why, in a few words that a person can read in the console. */
  basis: string
  /** If not, a model may be asked. Nothing overrules a sure one. */
  sure: boolean
}

export const sure = <Finding>(finding: Finding, basis: string): Reading<Finding> => ({ finding, basis, sure: true })

export const unsure = <Finding>(finding: Finding, basis: string): Reading<Finding> => ({ finding, basis, sure: false })
