export { type ModelAgentOptions, modelAgent } from './agent.ts'
export { type AiSdkOptions, fromAiSdk } from './from-ai-sdk.ts'
export { modelSummarizer } from './summary/summarizer.ts'
