// What `serve`, `chat` and `doctor` say about a server's own token, which is the first operator's.

export const ISSUED_NOT_OWN =
  'TURNWISE_TOKEN holds a token that was issued to a person or a script, and a server needs one of its own. Unset it for "turnwise serve", or set it to a new secret.'

export const revokedOwn = (source: string): string =>
  `The token from ${source} has been revoked, so the server has no first operator. Other people's tokens still work. ` +
  "Start the server with a new secret there, or with none to use the data folder's."

export const replacedOwn = (path: string): string =>
  `The first operator's token had been revoked, so ${path} now holds a new one.`
