export const serverKeys = {}
