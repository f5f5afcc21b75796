import {
  AlarmClock,
  Braces,
  ClipboardList,
  Ellipsis,
  FileText,
  FileUser,
  GitBranch,
  Headset,
  MessagesSquare,
  NotebookText,
  Pencil,
  Plus,
  RotateCw,
  ScrollText,
  ShieldCheck,
  Target,
  Trash2,
  UserCheck,
  UserPlus,
  Users,
} from 'lucide-react'
import type { ReactNode } from 'react'
import type { SessionView } from 'turnwise/client'
import { useServer } from '../app/context.ts'
import { navigate } from '../app/route.ts'
import { fileNameOf } from '../text/labels.ts'
import { download } from '../ui/download.ts'
import { Menu, MenuItem } from '../ui/menu.tsx'
import type { RunningCommand } from '../ui/refusal.tsx'
import { participantsIn } from './company.tsx'
import type { DialogName } from './session-dialogs.tsx'
import { isClosed } from './toolbar.tsx'

interface SessionMenuProps {
  view: SessionView
  command: RunningCommand
  showsAudit: boolean
  open(dialog: DialogName): void
}

export function SessionMenu({ view, command, showsAudit, open }: SessionMenuProps): ReactNode {
  const { client, info, may } = useServer()
  const { id } = view
  const me = { id: info.person.id, name: info.person.name }
  const addenda = view.addenda ?? view.channel === null
  const isWriting = view.turns.at(-1)?.steps.some(({ state, roundId }) => state === 'live' && !roundId)
  const saveAs = (ending: string, read: () => Promise<string>): Promise<boolean> =>
    command.run(async () => download(fileNameOf(view) + ending, await read()))

  return (
    <Menu label="More" icon={Ellipsis}>
      <MenuItem icon={Pencil} onClick={() => open('rename')}>
        Rename
      </MenuItem>
      <MenuItem icon={Target} onClick={() => open('settings')}>
        Goal and mode
      </MenuItem>
      <MenuItem icon={ShieldCheck} onClick={() => open('allowances')}>
        Allowances
      </MenuItem>
      <MenuItem icon={AlarmClock} onClick={() => open('wakes')}>
        Reminders and wakes
      </MenuItem>
      {view.forks.length > 0 && (
        <MenuItem icon={GitBranch} onClick={() => open('forks')}>
          Forks
        </MenuItem>
      )}
      {view.summary && (
        <MenuItem icon={NotebookText} onClick={() => open('summary')}>
          Summary of earlier turns
        </MenuItem>
      )}
      {info.addenda && (
        <MenuItem
          icon={Plus}
          isOn={addenda}
          onClick={() => command.run(() => client.update(id, { addenda: !addenda }))}
        >
          Addenda
        </MenuItem>
      )}
      {isWriting && (
        <MenuItem icon={RotateCw} onClick={() => command.run(() => client.retry(id))}>
          Retry this step
        </MenuItem>
      )}
      <hr />
      {may('take_over') && !view.takenOver && !isClosed(view) && (
        <MenuItem icon={Headset} onClick={() => command.run(() => client.takeOver(id))}>
          Take over
        </MenuItem>
      )}
      {view.assignee?.id !== me.id && (
        <MenuItem icon={UserCheck} onClick={() => command.run(() => client.update(id, { assignee: me }))}>
          Assign to me
        </MenuItem>
      )}
      <MenuItem icon={Users} onClick={() => open('belonging')}>
        Assignee and details
      </MenuItem>
      {may('manage_tokens') && (
        <MenuItem icon={UserPlus} onClick={() => open('invite')}>
          Invite a participant
        </MenuItem>
      )}
      <hr />
      <MenuItem
        icon={showsAudit ? MessagesSquare : ScrollText}
        onClick={() => navigate({ page: showsAudit ? 'session' : 'audit', id })}
      >
        {showsAudit ? 'Conversation' : 'Audit log'}
      </MenuItem>
      <MenuItem icon={FileText} onClick={() => saveAs('.md', () => client.export(id, 'markdown'))}>
        Export as Markdown
      </MenuItem>
      <MenuItem icon={Braces} onClick={() => saveAs('.jsonl', () => client.export(id, 'jsonl'))}>
        Export as JSON Lines
      </MenuItem>
      {participantsIn(view).length > 0 && (
        <MenuItem icon={FileUser} onClick={() => open('export')}>
          Export for a participant
        </MenuItem>
      )}
      <MenuItem icon={ClipboardList} onClick={() => saveAs('-handoff.md', () => client.handoff(id, 'markdown'))}>
        Save handoff note
      </MenuItem>
      <hr />
      <MenuItem icon={Trash2} isDestructive onClick={() => open('delete')}>
        Delete
      </MenuItem>
    </Menu>
  )
}
