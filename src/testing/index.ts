export { memoryStore } from '../stores/memory.ts'
export { type ScriptedAgent, type ScriptedStep, scriptedAgent } from './scripted-agent.ts'
export { describeStore } from './store-conformance.ts'
export { type VirtualClock, virtualClock } from './virtual-clock.ts'
