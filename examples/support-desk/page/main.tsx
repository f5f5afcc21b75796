import type { ReactNode } from 'react'
import { createRoot } from 'react-dom/client'
import type { Order, User } from '../records.ts'
import { Help } from './help.tsx'

type Account = User & { orders: Order[] }

function Shop({ account }: { account: Account | null }): ReactNode {
  return (
    <>
      <header>
        <h1>Pottery shop</h1>
        {account && (
          <form method="post" action="/sign-out">
            {account.name} <button type="submit">Sign out</button>
          </form>
        )}
      </header>
      {!account && <SignIn />}
      {account && (account.isStaff ? <a href="/support/">Open the support desk</a> : <Help orders={account.orders} />)}
    </>
  )
}

function SignIn(): ReactNode {
  return (
    <form method="post" action="/sign-in" className="sign-in">
      {location.search === '?refused' && <p role="alert">That name or password is wrong.</p>}
      <label>
        Name <input name="user" autoComplete="username" required />
      </label>
      <label>
        Password <input name="password" type="password" autoComplete="current-password" required />
      </label>
      <button type="submit">Sign in</button>
    </form>
  )
}

const account = await (await fetch('/account')).json()
createRoot(document.getElementById('root') ?? document.body).render(<Shop account={account} />)
