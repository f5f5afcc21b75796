const ADVERBS =
  '(?:(?:still|really|also|just|definitely|probably|basically|actually|finally|currently|honestly|certainly|then|only|even|do(?= (?:need|have|want|plan|intend) )|now|maybe|first|seriously|already|eventually|soon|likely|urgently|absolutely|both|all) )*'

/** Matches whole words in a clause's plain form. `WE` stands for the speaker, and `~` for any adverbs. */
export const words = (...sources: string[]): RegExp =>
  new RegExp(
    `(?<=^| )(?:${sources.join('|').replaceAll('WE', '(?:i|we) ~').replaceAll('~', ADVERBS)})(?: |$|(?<= ))${ADVERBS}`,
  )
