import { type ReactNode, useState } from 'react'
import { useServer } from '../app/context.ts'
import { fileNameOf } from '../text/labels.ts'
import { CommandDialog } from '../ui/dialog.tsx'
import { download } from '../ui/download.ts'
import { participantsIn } from './company.tsx'
import type { SessionDialogProps } from './view-context.ts'

export function ExportDialog({ view, onClose }: SessionDialogProps): ReactNode {
  const { client } = useServer()
  const names = participantsIn(view)
  const [name, setName] = useState(names[0] ?? '')
  const [format, setFormat] = useState<'markdown' | 'jsonl'>('markdown')
  const save = async (): Promise<void> =>
    download(
      `${fileNameOf(view)}-for-${name}.${format === 'markdown' ? 'md' : format}`,
      await client.export(view.id, format, { for: name }),
    )

  return (
    <CommandDialog title="Export for a participant" verb="Export" onConfirm={save} onClose={onClose}>
      <p className="muted">It has only what they may read, so you can send it to them.</p>
      <label className="field">
        Participant
        <select value={name} onChange={(event) => setName(event.target.value)}>
          {names.map((each) => (
            <option key={each} value={each}>
              {each}
            </option>
          ))}
        </select>
      </label>
      <label className="field">
        Format
        <select value={format} onChange={(event) => setFormat(event.target.value as typeof format)}>
          <option value="markdown">Markdown</option>
          <option value="jsonl">JSON Lines</option>
        </select>
      </label>
    </CommandDialog>
  )
}
