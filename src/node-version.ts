const OLDEST = { major: 22, minor: 18 }

/** What to tell somebody whose Node is too old; undefined if it will do. */
export function unsupportedNode(version: string = process.versions.node): string | undefined {
  const [major = 0, minor = 0] = version.split('.').map(Number)
  if (major > OLDEST.major || (major === OLDEST.major && minor >= OLDEST.minor)) return undefined
  return `Turnwise needs Node ${OLDEST.major}.${OLDEST.minor} or newer, and this is Node ${version}. Upgrade Node, or in a clone use "npm start", which brings its own.`
}
