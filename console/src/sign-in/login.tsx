import { type ReactNode, useState } from 'react'
import { Button } from '../ui/button.tsx'
import { Form, focusOnMount } from '../ui/form.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'
import { useSignOut } from './sign-out.tsx'
import { continueWithCookie, signedInShelf, signInWith } from './status.ts'

export function Login({ notice, offered }: { notice?: string; offered?: { name?: string } }): ReactNode {
  const [wantsToken, setWantsToken] = useState(false)
  const signOut = useSignOut()
  return (
    <main className="login">
      {offered && !wantsToken ? (
        <StillSignedIn name={offered.name} notice={notice} onToken={() => setWantsToken(true)} />
      ) : (
        <TokenForm notice={notice} onForget={signedInShelf() ? signOut.start : undefined} />
      )}
      {signOut.dialog}
    </main>
  )
}

/** `onForget` is for somebody whose sign-in has lapsed, and whose drafts would otherwise wait here for their return. */
function TokenForm({ notice, onForget }: { notice?: string; onForget?(): void }): ReactNode {
  const [typed, setTyped] = useState('')
  const command = useCommand()
  return (
    <Form onSubmit={() => command.run(() => signInWith(typed))}>
      <img src="icon.svg" alt="" width={40} height={40} />
      <h1>Sign in to Turnwise</h1>
      <p className="muted">
        Open the link that you were given, or paste your token. If this page is part of another application, sign in
        there.
      </p>
      <label className="field">
        Token
        <input
          ref={focusOnMount}
          type="password"
          autoComplete="current-password"
          required
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      </label>
      <Refusal>{command.refusal ?? notice}</Refusal>
      <Button type="submit" tone="primary" isBusy={command.isBusy}>
        Sign in
      </Button>
      {onForget && <Button onClick={onForget}>Sign out, and erase what is kept here</Button>}
      <small>
        If the server is yours, <code>turnwise serve</code> printed a link, and its data folder has the file{' '}
        <code>token</code>.
      </small>
    </Form>
  )
}

function StillSignedIn({ name, notice, onToken }: { name?: string; notice?: string; onToken(): void }): ReactNode {
  return (
    <Form onSubmit={continueWithCookie}>
      <img src="icon.svg" alt="" width={40} height={40} />
      <h1>Signed out here only</h1>
      <p className="muted">
        The application that it belongs to still has you signed in
        {name && (
          <>
            {' '}
            as <bdi>{name}</bdi>
          </>
        )}
        . Sign out there too before you leave this browser to somebody else.
      </p>
      <Refusal>{notice}</Refusal>
      <Button ref={focusOnMount} type="submit" tone="primary">
        <span className="clipped">{name ? `Continue as ${name}` : 'Continue'}</span>
      </Button>
      <Button onClick={onToken}>Use a token</Button>
    </Form>
  )
}
