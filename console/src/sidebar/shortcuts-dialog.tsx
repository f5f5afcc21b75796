import type { ReactNode } from 'react'
import { useServer } from '../app/context.ts'
import { CHOICE_MOD, MOD } from '../app/keys.ts'
import { STRATEGIES } from '../text/labels.ts'
import { Dialog } from '../ui/dialog.tsx'

const SHORTCUTS: [meaning: string, ...keys: string[]][] = [
  ['Send', 'Enter'],
  ['Send now, without waiting for more', MOD, 'Enter'],
  ['New line', 'Shift', 'Enter'],
  ['Edit your last waiting message', '↑'],
  ...STRATEGIES.map(({ label }, index): [string, string, string] => [label, CHOICE_MOD, `${index + 1}`]),
  ['Stop', MOD, '.'],
  ['Search sessions', MOD, 'K'],
  ['Show this list', MOD, '/'],
]

const NOTE = ['Switch between a message and an internal note', CHOICE_MOD, 'N'] as const

export function ShortcutsDialog({ onClose }: { onClose(): void }): ReactNode {
  const shortcuts = useServer().may('write_internal') ? [...SHORTCUTS, NOTE] : SHORTCUTS
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="shortcuts">
        {shortcuts.map(([meaning, ...keys]) => (
          <div key={meaning}>
            <dt>{meaning}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  )
}
