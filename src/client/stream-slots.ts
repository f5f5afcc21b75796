/** A browser opens six plain HTTP connections to a host, for all its tabs together. Commands need some of them. */
const SLOTS = 3

interface Browser {
  document?: unknown
  navigator?: {
    locks?: { request<Result>(name: string, options: { ifAvailable: true }, use: (lock: unknown) => Result): Result }
  }
}

/** Runs `stream` if the browser has a connection to spare for it, and says whether it did. */
export async function withStreamSlot(url: string, stream: () => Promise<void>): Promise<boolean> {
  const { document, navigator } = globalThis as unknown as Browser
  const locks = document && url.startsWith('http:') ? navigator?.locks : undefined
  if (!locks) return stream().then(() => true)
  for (let slot = 0; slot < SLOTS; slot++) {
    const ran = await locks.request(`turnwise stream ${slot} ${url}`, { ifAvailable: true }, async (lock) =>
      lock ? stream().then(() => true) : false,
    )
    if (ran) return true
  }
  return false
}
