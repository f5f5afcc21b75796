import { defineConfig } from 'vite'

/** The page and the API share an origin, so the server needs no `server.origins`. */
export default defineConfig({
  server: { proxy: { '/v1': { target: process.env.TURNWISE_URL ?? 'http://127.0.0.1:4747' } } },
})
