const OUR_OWN = /^(?:TURNWISE_|DATABASE_URL$)/i
const SECRET_NAME = /TOKEN(?!IZER)|SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|(?:^|_)(?:KEYS?|PASS|PAT)(?:_|$)/i
const ADDRESS_WITH_PASSWORD = /:\/\/[^\s/@]*:[^\s/@]+@/

/** The environment for a child process: no variable of ours, and none that looks like a secret, but those to `keep`. */
export function withoutSecrets(env: NodeJS.ProcessEnv, keep: readonly string[] = []): Record<string, string> {
  const safe: Record<string, string> = {}
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined) continue
    const isSecret = OUR_OWN.test(name) || SECRET_NAME.test(name) || ADDRESS_WITH_PASSWORD.test(value)
    if (!isSecret || keep.includes(name)) safe[name] = value
  }
  return safe
}
