export const agentKeys = {}
