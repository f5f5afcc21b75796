import { type ReactNode, useState } from 'react'
import { SESSIONS } from '../app/shelf.ts'
import { keysUnder } from '../app/storage.ts'
import { formatCount, formatList } from '../text/format.ts'
import { CommandDialog } from '../ui/dialog.tsx'
import { signedInShelf, signOut } from './status.ts'

const DRAFTS = ['draft', 'note', 'answer']

/** What signing out would drop, such as "1 unsent message and 2 drafts". */
function describeUnsent(): string {
  const prefix = signedInShelf() + SESSIONS
  const kept = keysUnder(prefix).map((key) => key.slice(prefix.length).split('/'))
  const messages = kept.filter(([, kind]) => kind === 'outbox')
  const requests = kept.filter(([, kind]) => kind === 'request')
  const drafts = new Set(
    kept.filter(([, kind]) => DRAFTS.includes(kind ?? '')).map(([session, kind]) => `${session}/${kind}`),
  )
  const parts = [
    messages.length > 0 && formatCount(messages.length, 'unsent message'),
    requests.length > 0 && formatCount(requests.length, 'unsent request'),
    drafts.size > 0 && formatCount(drafts.size, 'draft'),
  ]
  return formatList(parts.filter((part) => part !== false))
}

/** Signs out, and asks first if that would drop something. Render `dialog`. */
export function useSignOut(): { start(): void; dialog: ReactNode } {
  const [unsent, setUnsent] = useState('')
  return {
    start() {
      const described = describeUnsent()
      if (described) setUnsent(described)
      else signOut()
    },
    dialog: unsent && (
      <CommandDialog
        title="Sign out?"
        verb="Discard and sign out"
        isDestructive
        onConfirm={async () => signOut()}
        onClose={() => setUnsent('')}
      >
        <p>This browser holds {unsent} of yours. Signing out erases all of that, and none of it is sent later.</p>
      </CommandDialog>
    ),
  }
}
