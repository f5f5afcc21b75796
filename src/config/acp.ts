export const acpKeys = {}
