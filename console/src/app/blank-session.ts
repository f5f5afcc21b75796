import { useState } from 'react'
import { freshId } from './ids.ts'

const KEY = 'turnwise:blank'

function remember(id: string): string {
  try {
    sessionStorage.setItem(KEY, id)
  } catch {
    // Without storage, only the draft of a new session is lost on reload.
  }
  return id
}

function recall(): string {
  try {
    return sessionStorage.getItem(KEY) ?? remember(freshId())
  } catch {
    return freshId()
  }
}

/** The id that this tab's next session will have. It outlasts a reload, and its draft with it. */
export function useBlankSessionId(openId: string | undefined): string {
  const [id, setId] = useState(recall)
  if (openId === id) setId(remember(freshId()))
  return id
}
