export { type Session, useEditHold, useSession } from './use-session.ts'
