import { allKeys } from '../../sandbox/keys.ts'

const OUR_OWN = /^(?:TURNWISE_|DATABASE_URL$)/i
const SECRET_NAME =
  /^OTEL_\w+_HEADERS$|TOKEN(?!IZER)|SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|(?:^|_)(?:KEYS?|PASS|PAT)(?:_|$)/i
const ADDRESS_WITH_PASSWORD = /:\/\/[^\s/@]*:[^\s/@]+@/
/** A config may well refer to these, and no command works without them. */
const NEVER_SECRET = /^(?:PATH|HOME|USER|LOGNAME|PWD|SHELL|LANG|TZ|TMPDIR)$/
/** A shorter value could turn up in another variable by chance. */
const SHORTEST_SECRET = 16

/** Whether a variable is ours, is one that the config refers to, or is a copy of the token or of such a one. */
export function serversVariables(env: NodeJS.ProcessEnv): (name: string) => boolean {
  const named = allKeys().variables.filter((name) => !NEVER_SECRET.test(name))
  const values = ['TURNWISE_TOKEN', ...named].flatMap((name) => env[name] ?? [])
  const secrets = values.filter((value) => value.length >= SHORTEST_SECRET && !value.startsWith('/'))
  return (name) => OUR_OWN.test(name) || named.includes(name) || secrets.some((secret) => env[name]?.includes(secret))
}

/** The environment for a child process: no variable of the server's, and none that looks like a secret, but those to `keep`. */
export function withoutSecrets(env: NodeJS.ProcessEnv, keep: readonly string[] = []): Record<string, string> {
  const isServers = serversVariables(env)
  const safe: Record<string, string> = {}
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined) continue
    const isSecret = isServers(name) || SECRET_NAME.test(name) || ADDRESS_WITH_PASSWORD.test(value)
    if (!isSecret || keep.includes(name)) safe[name] = value
  }
  return safe
}
