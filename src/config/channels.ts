export const channelKeys = {}
