import type { ActionView } from './types.ts'

const CAUSES: Record<NonNullable<ActionView['sentBack']>, string> = {
  gate: 'its tool now has a stricter gate',
  changed: 'it has changed since it was last shown',
  mode: "the session's mode changed before it could start",
  allowance: 'its allowance was revoked before it could start',
}

/** Why an action that had passed its gate had to meet it again; undefined if it never had to. */
export const describeSentBack = ({ sentBack }: ActionView): string | undefined =>
  sentBack && `This is shown again, because ${CAUSES[sentBack]}.`
