import { Target } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { SessionView } from 'turnwise/client'
import { useServer, useSessionId } from '../app/context.ts'
import { Markdown } from '../text/markdown.tsx'
import { Button } from '../ui/button.tsx'
import { SettingsDialog } from './settings-dialog.tsx'

const GREETING =
  'Write as you think, in as many messages as you like. You can correct, steer or stop the agent at any time.'

export function Welcome({ view, onMade }: { view: SessionView | null; onMade(): void }): ReactNode {
  const { client, info, may } = useServer()
  const id = useSessionId()
  const [isSetting, setSetting] = useState(false)
  return (
    <div className="scroller">
      <div className="column welcome">
        <img src="icon.svg" alt="" width={36} height={36} />
        <h2>{info.agent.name}</h2>
        <Markdown text={info.agent.greeting ?? GREETING} />
        {may('update') && (
          <Button tone="outline" icon={Target} onClick={() => setSetting(true)}>
            Set a goal and mode
          </Button>
        )}
      </div>
      {isSetting && (
        <SettingsDialog
          view={view}
          onSave={(changes) =>
            view
              ? client.update(id, changes)
              : client.create({ id, ...changes, goal: changes.goal ?? undefined }).then(onMade)
          }
          onClose={() => setSetting(false)}
        />
      )}
    </div>
  )
}
