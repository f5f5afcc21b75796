import { expect, test } from 'vitest'
import { programs } from '../support/programs.ts'
import { blocksOf, follow, PAGE_TARBALL } from './follow.ts'

// The README's program is run by test/package, on a real install.
test.skipIf(!programs.tmux)("the README's exchange is what the default agent does", async () => {
  const [exchange] = blocksOf('README.md')
  const desk = await follow([{ lang: 'sh', text: `npm install ${PAGE_TARBALL}\nnpx turnwise chat` }])
  const chat = await desk.terminal()
  await chat.rests()
  await desk.take(exchange)

  const screen = await chat.screen()
  expect(screen.match(/(?<=^\S )(Superseded|Cancelled|Done)/gm)).toEqual(['Superseded', 'Superseded', 'Cancelled'])
})
