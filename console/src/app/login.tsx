import { type ReactNode, useState } from 'react'
import type { Client } from 'turnwise/client'
import { Button } from '../ui/button.tsx'
import { Form, focusOnMount } from '../ui/form.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'
import { signIn, tokenIn, useToken } from './token.ts'

export function Login({ connect, notice }: { connect(token: string): Client; notice?: string }): ReactNode {
  const [typed, setTyped] = useState('')
  const command = useCommand()
  const refusedToken = useToken()

  async function submit(): Promise<void> {
    const token = tokenIn(typed) ?? typed.trim()
    await connect(token).info()
    if (token === refusedToken) location.reload()
    else signIn(token)
  }

  return (
    <main className="login">
      <Form onSubmit={() => command.run(submit)}>
        <img src="icon.svg" alt="" width={40} height={40} />
        <h1>Sign in to Turnwise</h1>
        <p className="muted">
          Open the link that <code>turnwise serve</code> printed, or paste the token from the file <code>token</code> in
          its data folder.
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
      </Form>
    </main>
  )
}
