import { once } from 'node:events'
import { connect, type Socket } from 'node:net'

export const TOKEN = 'bench-token-0123456789abcdef'

const HEADERS = `Host: localhost\r\nAuthorization: Bearer ${TOKEN}\r\n`

/** A connection that costs the machine as little as possible, since it shares its cores with the server. */
export class Connection {
  readonly socket: Socket

  static async open(url: string): Promise<Connection> {
    const socket = connect({ host: '127.0.0.1', port: Number(new URL(url).port), noDelay: true }).setEncoding('latin1')
    await once(socket, 'connect')
    return new Connection(socket)
  }

  private constructor(socket: Socket) {
    this.socket = socket
  }

  /** Resolves when the answer has come. Answers here are small enough to come in one piece. */
  async post(path: string, body: object): Promise<void> {
    const json = JSON.stringify(body)
    this.socket.write(
      `POST /v1${path} HTTP/1.1\r\n${HEADERS}Content-Type: application/json\r\nContent-Length: ${json.length}\r\n\r\n${json}`,
    )
    const answer = await new Promise<string>((resolve) => this.socket.once('data', resolve))
    if (!answer.startsWith('HTTP/1.1 200')) throw new Error(`${path} was refused: ${answer}`)
  }

  stream(path: string, onText: (text: string) => void): void {
    this.socket.on('data', onText).write(`GET /v1${path} HTTP/1.1\r\n${HEADERS}Accept: text/event-stream\r\n\r\n`)
  }
}
