export { type RunbookOptions, runbookAgent } from './agent.ts'
