/** The fix under test: accents used to be dropped with their letters, so that "Café" became "caf". */
export const slug = (title: string): string =>
  title
    .normalize('NFD')
    .replace(/\p{Mark}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join('-') ?? ''

if (import.meta.main) console.log(slug(process.argv[2] ?? ''))
