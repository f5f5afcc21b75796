import { type ReactNode, useState } from 'react'
import type { Link, TokenInfo } from 'turnwise/client'
import { type Server, useServer } from '../app/context.ts'
import { hrefOf } from '../app/route.ts'
import { PageHeader } from '../ui/page-header.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { Moment } from '../ui/time.tsx'
import { AccessList, type AccessRow } from './access-list.tsx'
import { ISSUING, IssueDialog } from './issue-dialog.tsx'
import { LinkDialog } from './link-dialog.tsx'
import { useLinks, useTokens } from './use-people.ts'

/** The id under which the server's own token is listed. */
const SERVERS_OWN = 'operator'

export function PeoplePage(): ReactNode {
  const server = useServer()
  const tokens = useTokens()
  const links = useLinks()
  const [search, setSearch] = useState('')
  const [dialog, setDialog] = useState<'operator' | 'asker' | 'link'>()
  const close = (): void => setDialog(undefined)
  const mayAddPeople = server.may('manage_people')
  const matches = (...texts: (string | undefined)[]): boolean =>
    texts.some((text) => text?.toLowerCase().includes(search.trim().toLowerCase()))
  const tokensOf = (wanted: TokenInfo['kind']): AccessRow[] | undefined =>
    tokens.value
      ?.filter(({ kind, name, id, personId, sessionId }) => kind === wanted && matches(name, id, personId, sessionId))
      .map((token) => tokenRow(token, server))

  return (
    <main className="page">
      <PageHeader title="People">
        <input
          type="search"
          aria-label="Search people"
          placeholder="Search"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      </PageHeader>
      <div className="scroller">
        <div className="column people">
          <Refusal>{tokens.error ?? links.error}</Refusal>
          <AccessList
            title="Operators"
            about={`Their tokens open every session.${mayAddPeople ? '' : ' Only the first operator can add one.'}`}
            rows={tokensOf('operator')}
            adding={mayAddPeople ? { label: ISSUING.operator.title, start: () => setDialog('operator') } : undefined}
          />
          <AccessList
            title="Participants"
            about="Each token opens one session. Invite somebody from that session's menu."
            rows={tokensOf('participant')}
          />
          <AccessList
            title="Askers"
            about="Scripts that can put questions to you, and read no session."
            rows={tokensOf('asker')}
            adding={{ label: ISSUING.asker.title, start: () => setDialog('asker') }}
          />
          <AccessList
            title="Chat accounts"
            about="What a linked account says or presses is that person's."
            rows={links.value
              ?.filter(({ person, channel, account }) => matches(person.name, person.id, channel, account))
              .map((link) => linkRow(link, server))}
            adding={mayAddPeople ? { label: 'Link an account', start: () => setDialog('link') } : undefined}
          />
        </div>
      </div>
      {dialog === 'link' ? <LinkDialog onClose={close} /> : dialog && <IssueDialog kind={dialog} onClose={close} />}
    </main>
  )
}

function tokenRow(token: TokenInfo, { client, info }: Server): AccessRow {
  const { id, kind, name, sessionId, createdAt, issuedBy, expiresAt } = token
  const isMine = id === info.tokenId
  const warning = [
    'It stops working at once, on every server. This cannot be undone.',
    isMine && 'It is the one that you are using, so you will be signed out.',
    id === SERVERS_OWN && 'Until the server is given a new token of its own, nobody can add an operator.',
    kind === 'operator' && 'Their chat accounts stay linked.',
  ]
  return {
    key: id,
    name,
    tag: isMine ? 'This is yours' : undefined,
    facts: (
      <>
        {id === SERVERS_OWN ? <span>The server's own token</span> : <code title={id}>{id.slice(0, 8)}</code>}
        {sessionId !== undefined && (
          <span>
            <a href={hrefOf({ page: 'session', id: sessionId })}>session {sessionId}</a>
          </span>
        )}
        {createdAt && (
          <span>
            issued <Moment at={createdAt} /> {issuedBy && `by ${issuedBy}`}
          </span>
        )}
        {expiresAt && (
          <span>
            expires <Moment at={expiresAt} />
          </span>
        )}
      </>
    ),
    ending: {
      verb: 'Revoke',
      title: isMine ? 'Revoke your own token?' : `Revoke this token of ${name}?`,
      warning: warning.filter(Boolean).join(' '),
      end: () => client.revokeToken(id),
    },
  }
}

function linkRow({ channel, account, person }: Link, { client }: Server): AccessRow {
  return {
    key: JSON.stringify([channel, account]),
    name: person.name,
    facts: (
      <>
        <span>{person.role}</span>
        <span>{channel}</span>
        <code>{account}</code>
      </>
    ),
    ending: {
      verb: 'Unlink',
      title: `Unlink this account of ${person.name}?`,
      warning: `${account} on ${channel} will no longer speak or decide as ${person.name}.`,
      end: () => client.unlink({ channel, account }),
    },
  }
}
