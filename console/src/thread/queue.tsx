import {
  type Announcements,
  closestCenter,
  DndContext,
  type DragEndEvent,
  KeyboardSensor,
  PointerSensor,
  type UniqueIdentifier,
  useSensor,
  useSensors,
} from '@dnd-kit/core'
import {
  arrayMove,
  SortableContext,
  sortableKeyboardCoordinates,
  useSortable,
  verticalListSortingStrategy,
} from '@dnd-kit/sortable'
import { GripVertical } from 'lucide-react'
import { memo, type ReactNode, useMemo, useRef, useState } from 'react'
import { hasCode, inLine, isUndelivered, type MessageView, queueOf } from 'turnwise/client'
import { useServer, useSessionId } from '../app/context.ts'
import { useCompany } from '../session/company.tsx'
import { Button } from '../ui/button.tsx'
import { messageOf, RefusalStrip } from '../ui/refusal.tsx'
import { FoundMark } from './found.tsx'
import { Message } from './message.tsx'

const POINTER = { activationConstraint: { distance: 4 } }
const KEYBOARD = { coordinateGetter: sortableKeyboardCoordinates, scrollBehavior: 'auto' } as const

const INSTRUCTIONS = {
  draggable:
    'Press Space to pick it up, the arrow keys to move it, and Space to put it down. Escape leaves it as it was.',
}
const LEFT_QUEUE = 'A message was delivered or left the queue meanwhile.'

/** An order that has been asked for. It is shown for as long as the view still has the one that it replaces. */
interface Reordering {
  from: string[]
  to: string[]
}

/** The messages that still wait, in the order of their delivery. Those in the queue can be moved. */
export const WaitingMessages = memo(function WaitingMessages({ messages }: { messages: MessageView[] }): ReactNode {
  const { client, isStaff } = useServer()
  const { myName } = useCompany()
  const sessionId = useSessionId()
  const sensors = useSensors(useSensor(PointerSensor, POINTER), useSensor(KeyboardSensor, KEYBOARD))
  const [reordering, setReordering] = useState<Reordering>()
  const [refusal, setRefusal] = useState<{ why: string; messageCount?: number }>()
  // It stands at the foot of the thread, so it goes when the conversation moves on.
  if (refusal && refusal.messageCount !== messages.length)
    setRefusal(refusal.messageCount === undefined ? { ...refusal, messageCount: messages.length } : undefined)
  const idsAtPickUp = useRef<string[]>([])

  const waiting = useMemo(() => messages.filter(isUndelivered).sort(inLine), [messages])
  const movable = queueOf(waiting).filter(({ author }) => isStaff || author === myName)
  const byId = new Map(movable.map((message) => [message.id, message]))
  const isCurrent = reordering?.from.join('/') === [...byId.keys()].join('/')
  if (reordering && !isCurrent) setReordering(undefined)
  const ids = reordering && isCurrent ? reordering.to : [...byId.keys()]
  const moved = ids.values()
  const shown = waiting.map((message) => (byId.has(message.id) && byId.get(moved.next().value ?? '')) || message)

  const nameOf = (id: UniqueIdentifier): string => `#${messages.find((message) => message.id === id)?.number}`
  const placeOf = (id: UniqueIdentifier): string => `place ${ids.indexOf(String(id)) + 1} of ${ids.length}`
  const announcements: Announcements = {
    onDragStart: ({ active }) => `Picked up ${nameOf(active.id)}, in ${placeOf(active.id)}.`,
    onDragOver: ({ active, over }) => (over ? `${nameOf(active.id)} is in ${placeOf(over.id)}.` : undefined),
    onDragEnd: ({ active, over }) => (over ? `Put ${nameOf(active.id)} down in ${placeOf(over.id)}.` : undefined),
    onDragCancel: ({ active }) => `${nameOf(active.id)} stays where it was.`,
  }

  function refuse(why: string): void {
    setReordering(undefined)
    setRefusal({ why: `The order was not changed. ${why}` })
  }

  function onDragStart(): void {
    idsAtPickUp.current = ids
    setRefusal(undefined)
  }

  function onDragEnd({ active, over }: DragEndEvent): void {
    if (!idsAtPickUp.current.every((id) => byId.has(id))) {
      refuse(LEFT_QUEUE)
      return
    }
    if (!over || over.id === active.id) return
    const messageIds = arrayMove(ids, ids.indexOf(String(active.id)), ids.indexOf(String(over.id)))
    setReordering({ from: [...byId.keys()], to: messageIds })
    client.reorder(sessionId, { messageIds }).catch((error: unknown) => {
      refuse(hasCode(error, 'wrong_state') ? LEFT_QUEUE : messageOf(error))
    })
  }

  return (
    <DndContext
      sensors={sensors}
      collisionDetection={closestCenter}
      accessibility={{ announcements, screenReaderInstructions: INSTRUCTIONS, container: document.body }}
      onDragStart={onDragStart}
      onDragEnd={onDragEnd}
    >
      <SortableContext items={ids} strategy={verticalListSortingStrategy}>
        {shown.map((message) => (
          <Waiting key={message.id} message={message} isMovable={ids.length > 1 && byId.has(message.id)} />
        ))}
      </SortableContext>
      <RefusalStrip onDismiss={() => setRefusal(undefined)}>{refusal?.why}</RefusalStrip>
    </DndContext>
  )
})

function Waiting({ message, isMovable }: { message: MessageView; isMovable: boolean }): ReactNode {
  const { attributes, listeners, setNodeRef, setActivatorNodeRef, transform, isDragging } = useSortable({
    id: message.id,
    disabled: { draggable: !isMovable, droppable: !isMovable },
  })
  const grip = isMovable && (
    <Button
      ref={setActivatorNodeRef}
      className="grip"
      isSmall
      icon={GripVertical}
      label={`Move #${message.number} in the queue`}
      aria-describedby={attributes['aria-describedby']}
      aria-pressed={isDragging}
      {...listeners}
    />
  )
  const style = transform ? { translate: `0 ${transform.y}px` } : undefined
  return (
    <>
      <FoundMark itemKey={`message ${message.id}`} />
      <Message ref={setNodeRef} style={style} message={message} grip={grip} isDragged={isDragging} />
    </>
  )
}
