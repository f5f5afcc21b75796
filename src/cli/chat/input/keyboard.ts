import { emitKeypressEvents, type Interface, type Key } from 'node:readline'
import type { ReadStream, WriteStream } from 'node:tty'

/** How long a lone Esc may still turn out to begin a key's sequence. */
const ESCAPE_WAIT_MS = 50
const MARK_PASTES = '\x1b[?2004h'
const STOP_MARKING_PASTES = '\x1b[?2004l'

export interface KeyListener {
  /** A key that is no text, by a name such as `return`, `ctrl+w` or `alt+b`. */
  key(name: string): void
  /** Typed or pasted text. A paste comes whole, so that nothing in it acts as a key. */
  text(text: string): void
}

/** Reads the keyboard until the returned function is called, which leaves the terminal as it was. */
export function readKeyboard(input: ReadStream, output: WriteStream, listener: KeyListener): () => void {
  let pasted: string | undefined

  function onKeypress(text: string | undefined, key: Key): void {
    if (key.name === 'paste-start') pasted ??= ''
    else if (key.name === 'paste-end') {
      listener.text((pasted ?? '').replace(/\r\n?/g, '\n'))
      pasted = undefined
    } else if (pasted !== undefined) pasted += key.sequence ?? ''
    else if (text && !key.ctrl && !key.meta && !/\p{Cc}/u.test(text)) listener.text(text)
    else listener.key(nameOf(key))
  }

  emitKeypressEvents(input, { escapeCodeTimeout: ESCAPE_WAIT_MS } as unknown as Interface)
  input.setRawMode(true).on('keypress', onKeypress).resume()
  output.write(MARK_PASTES)
  return () => {
    output.write(STOP_MARKING_PASTES)
    input.off('keypress', onKeypress).setRawMode(false).pause()
  }
}

function nameOf({ name = '', ctrl, meta, shift }: Key): string {
  if (name === 'escape') return name
  return `${ctrl ? 'ctrl+' : ''}${meta ? 'alt+' : ''}${shift ? 'shift+' : ''}${name}`
}
