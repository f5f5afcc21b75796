import { type Agent, defineAgent, type ToolContext } from 'turnwise'

export interface Document {
  name: string
  text: string
}

type Found = { query: string; read: number; count: number; names: string[] }

const MOST_SHOWN = 10

/** Every word must occur in a document or its name, and none that starts with "-" may. */
function matches(terms: string[], { name, text }: Document): boolean {
  const haystack = `${name}\n${text}`.toLowerCase()
  return terms.every((term) => (term.startsWith('-') ? !haystack.includes(term.slice(1)) : haystack.includes(term)))
}

const termsOf = (text: string): string[] => text.toLowerCase().match(/\S+/g) ?? []

async function search(query: string, documents: AsyncIterable<Document>, context: ToolContext): Promise<Found> {
  const terms = termsOf(query)
  let found: Document[] = []
  let read = 0
  for await (const document of documents) {
    context.signal.throwIfAborted()
    // What the person has typed meanwhile narrows the hits so far, and the rest of the search. Nothing is read twice.
    for (const message of context.takeInput()) {
      terms.push(...termsOf(message.text))
      found = found.filter((hit) => matches(terms, hit))
    }
    if (matches(terms, document)) found.push(document)
    context.progress(`${terms.join(' ')}: ${found.length} of ${++read}`)
  }
  return {
    query: terms.join(' '),
    read,
    count: found.length,
    names: found.slice(0, MOST_SHOWN).map(({ name }) => name),
  }
}

function report({ query, read, count, names }: Found): string {
  return `${count} of ${read} documents match \`${query}\`.\n\n${names.map((name) => `- \`${name}\``).join('\n')}`.trim()
}

export function searchAgent(documents: () => AsyncIterable<Document>): Agent {
  return defineAgent({
    name: 'search',
    greeting: 'Send a word to search for. While I search, send more words to narrow it, or `-word` to leave one out.',
    tools: {
      search: {
        gate: 'none',
        // The documents may be this server's own files.
        participants: false,
        // While this tool runs, a message joins the turn instead of waiting for the next.
        whileBusy: 'extend',
        describe: (query: string) => `search for ${query}`,
        run: (query: string, context) => search(query, documents(), context),
      },
    },
    step(step) {
      const [result] = step.results
      const found = result?.output as Found | undefined
      // A message that came too late for the tool to take is this step's input, so none is lost.
      if (step.text) step.propose('search', found ? `${found.query} ${step.text}` : step.text)
      else if (found) step.write(report(found))
      // Participants read the reply, so the reason stays on the action's card.
      else step.write(result ? 'I could not search for that.' : 'Send a word to search for.')
    },
  })
}
