export const judgeKeys = {}
