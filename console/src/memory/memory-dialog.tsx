import { Brain } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useServer } from '../app/context.ts'
import { Dialog } from '../ui/dialog.tsx'
import { MenuItem } from '../ui/menu.tsx'
import { Memories } from './memories.tsx'

/** Somebody whose token opens one session has no sidebar and no other page, so they get a menu item and a dialog. */
export function useMemoryDialog(): { item?: ReactNode; dialog?: ReactNode } {
  const { sessionId } = useServer().info
  const [isOpen, setOpen] = useState(false)
  if (sessionId === undefined) return {}
  return {
    item: (
      <>
        <MenuItem icon={Brain} onClick={() => setOpen(true)}>
          Memory
        </MenuItem>
        <hr />
      </>
    ),
    dialog: isOpen && (
      <Dialog title="Memory" onClose={() => setOpen(false)}>
        <Memories />
      </Dialog>
    ),
  }
}
