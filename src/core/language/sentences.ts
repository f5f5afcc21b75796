/** What the core and the agents that ship say. The config can replace each one. */
export const CORE_SENTENCES = {
  receipt: 'Received {numbers}',
  processing: 'Processing {numbers}',
  undo: "Okay, I plan to: {action_description}. I'll proceed in {delay_seconds}s unless you have a quick change for this specific task.",
  undoByButton: 'Okay, I plan to: {action_description}. Press the button when you want me to go ahead.',
  running: 'Processing {action_description}...',
  approval:
    'Approval needed: {action_description}\nArguments: {arguments}\nReason: {reason}\nEstimate: {estimate}\nType "approve {code}", or "reject {code}" and why.',
  approvalHelp:
    'Nothing was approved. To {action_description}, type "approve {code}". To refuse, type "reject {code}".',
  approvalPending: "This needs an operator's approval: {action_description}",
  approvalSettled: 'Nothing was changed: that approval has already been settled.',
  undescribed: 'take a step on your request',
  operatorsAsked: 'I have asked a member of staff.',
  takeOverRequested: 'I have asked a member of staff to join this conversation.',
  takeOverDeclined: 'Nobody can join this conversation just now.',
  takenOver: '{name} has joined, and is answering in place of the agent.',
  givenBack: '{name} has left, and the agent is answering again.',
  operatorLabel: '{name} (staff):',
  participantLabel: '{name}:',
  internalNoteLabel: 'Internal note from {name}:',
  notGiven: 'none given',
  minorEstimate: 'about {minutes} min (minor)',
  majorEstimate: 'about {minutes} min (major)',
  briefEstimate: 'under a minute',
  stopped: 'Stopped.',
  paused: 'Stopped, and letting the running action finish.',
  redirected: 'Stopped, and taking your new instruction.',
  messagesHeld: 'Your waiting messages are on hold.',
  guessHeld: 'Message {numbers} was taken for a stop, so it is on hold. If it was a request for the agent, send it on.',
  stepLimit: 'This turn reached its limit of {steps} steps, so it is paused here. Resume it to go on.',
  pausedByPerson: '{name} paused this session. Nothing more starts until it is resumed.',
  turnBudget: 'This turn has used its budget, so it is paused here. Resume it to grant as much again.',
  sessionBudget: 'This session has used its budget, so it is paused here. Resume it to grant as much again.',
  dayBudget:
    'This participant has used their budget for the day, so the session is paused until midnight UTC. Resume it to grant as much again.',
  restored:
    'This session was restored from a backup, and knows nothing of what happened after that. What was waiting may have been done since. Check that, and then resume it.',
  fault:
    'Turnwise met a fault of its own in this session, so it has stopped what was running and paused here. Nothing that was said is lost. Resume it to go on.',
  pausedBriefly: 'This conversation is paused for now. Your messages are kept, and staff can see that you are waiting.',
  failed: 'The agent failed: {cause}',
  roundFailed: 'The side question could not be answered: {cause}',
  failedBriefly: 'Something went wrong, and this reply could not be finished.',
  tooLong: 'That is too long for me to read at once, so I have not acted on it. Please send it in smaller parts.',
  operatorsOnly: 'I can only take requests from staff here, so I have not acted on that.',
  recommendation: 'The agent recommends the verdict "{outcome}". Conclude to record that, if you agree.',
  verdictWithdrawn: 'The verdict "{outcome}" was withdrawn, and the session is open again.',
  reminder: 'Reminder: {note}',
  wakesSuspended:
    'The agent has woken itself {count} times with no word from anybody, so it now waits until somebody writes.',
}

export type CoreSentences = Record<keyof typeof CORE_SENTENCES, string>

/** Fills `{name}` slots in one pass, so that a value that looks like a slot stays text. */
export function fill(template: string, values: Record<string, string | number>): string {
  return template.replace(/\{(\w+)\}/g, (slot, name: string) =>
    Object.hasOwn(values, name) ? String(values[name]) : slot,
  )
}

/** `[3, 4, 5, 8]` reads "#3–#5, #8". */
export function listNumbers(numbers: readonly number[]): string {
  const runs: { first: number; last: number }[] = []
  for (const number of numbers) {
    const run = runs.at(-1)
    if (run?.last === number - 1) run.last = number
    else runs.push({ first: number, last: number })
  }
  return runs.map(({ first, last }) => (first === last ? `#${first}` : `#${first}–#${last}`)).join(', ')
}

/** `still_open` reads "still open". */
export const outcomeInWords = (outcome: string): string => outcome.replaceAll('_', ' ')
