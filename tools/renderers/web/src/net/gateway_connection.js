// The WebSocket connection to the gateway, which reconnects automatically.

import { hexOf } from "../wire/container.js";
import { Decoder } from "./delta.js";

const PROTOCOL = "farfield.1";
const FORMAT_MAJOR = 1;
const [PACKET, PIECE, MISSING, DEFLATED] = [1, 2, 3, 0x80];
const [ACK, WANT] = [1, 2];
/** The initial and the maximum delay before reconnecting, in milliseconds. */
const BACKOFF = [200, 3000];
/** Milliseconds of silence after which the connection is dropped. The gateway sends something every two seconds. */
const SILENCE_TIMEOUT = 20_000;

/** @typedef {{world: string, role: string, player: string | null, token: string, format: {major: number}}} Welcome */

/**
 * @typedef {object} Listener
 * @property {(welcome: Welcome) => void} welcome
 * @property {(running: boolean) => void} world
 * @property {(packet: import("../wire/container.js").Container) => void} packet
 * @property {(id: string, bytes: Uint8Array | null) => void} blob The bytes are null if the gateway lacks it.
 * @property {(channel: number, text: string) => void} line
 * @property {(reason: string) => void} lost
 */

export class GatewayConnection {
  /** The total number of bytes received. */
  received = 0;
  /** @type {WebSocket | null} */
  #socket = null;
  #decoder = new Decoder();
  /** The blob whose pieces are being received. */
  #partial = new Uint8Array();
  #retryDelay = BACKOFF[0];
  #watchdog = 0;
  #token;
  #listener;

  /** @param {string} token @param {Listener} listener */
  constructor(token, listener) {
    this.#token = token;
    this.#listener = listener;
  }

  /** Connects. A page can't see why a WebSocket was refused, so it first checks the token over HTTP. */
  async connect() {
    const address = new URL("socket", location.href);
    const response = await fetch(address, { headers: { Authorization: `Bearer ${this.#token}` } }).catch(() => null);
    if (response?.status === 401) return this.#listener.lost(`Refused: ${await response.text()}.`);
    if (!response?.ok)
      return this.#retry(response?.status === 503 ? "The gateway is busy." : "The gateway doesn't answer.");

    address.protocol = address.protocol.replace("http", "ws");
    const socket = new WebSocket(address, [PROTOCOL, `token.${this.#token}`]);
    socket.binaryType = "arraybuffer";
    this.#socket = socket;
    this.#decoder = new Decoder();
    let closeReason = "The gateway turned this page away. If it is behind a proxy, start it with --url.";
    /** @param {string} reason */
    const end = (reason) => this.#socket === socket && this.#retry(reason);
    // Inflating is asynchronous, so messages are chained to keep their order.
    let pending = Promise.resolve();
    socket.onopen = () => (closeReason = "The connection was lost.");
    socket.onclose = ({ reason }) => end(reason ? `The gateway hung up: ${reason}.` : closeReason);
    socket.onmessage = ({ data }) => {
      clearTimeout(this.#watchdog);
      this.#watchdog = setTimeout(() => end("The gateway has gone silent."), SILENCE_TIMEOUT);
      pending = pending
        .then(() => this.#receive(socket, data))
        .catch((error) => void end(`Can't use it: ${error.message}.`));
    };
  }

  /** @param {number} channel @param {string} text */
  sendLine(channel, text) {
    this.#send(`${channel} ${text}`);
  }

  /** @param {string[]} ids */
  requestBlobs(ids) {
    const pairs = ids.join("").match(/../g) ?? [];
    this.#send(Uint8Array.from([WANT, ...pairs.map((pair) => parseInt(pair, 16))]));
  }

  /** @param {string | Uint8Array<ArrayBuffer>} message */
  #send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(message);
  }

  /** @param {string} reason */
  #retry(reason) {
    this.#socket?.close();
    this.#socket = null;
    this.#listener.lost(`${reason} Trying again…`);
    setTimeout(() => this.connect(), this.#retryDelay);
    this.#retryDelay = Math.min(this.#retryDelay * 2, BACKOFF[1]);
  }

  /** @param {WebSocket} socket @param {string | ArrayBuffer} data */
  async #receive(socket, data) {
    if (typeof data === "string") return this.#socket === socket ? this.#read(data) : undefined;
    const message = new Uint8Array(data);
    const body = message[0] & DEFLATED ? await inflate(message.subarray(1)) : message.subarray(1);
    if (this.#socket !== socket) return;
    const kind = message[0] & ~DEFLATED;
    if (kind === PACKET) {
      this.#listener.packet(this.#decoder.decode(body));
      this.#retryDelay = BACKOFF[0];
    } else if (kind === PIECE) this.#piece(body);
    else if (kind === MISSING) this.#listener.blob(hexOf(body), null);
    this.received += message.length;
    this.#send(Uint8Array.of(ACK));
  }

  /** @param {string} text */
  #read(text) {
    if (!text.startsWith("{")) return this.#listener.line(parseInt(text), text.slice(text.indexOf(" ") + 1));
    const note = JSON.parse(text);
    if (note.note === "world") this.#listener.world(note.running);
    if (note.note !== "welcome") return;
    if (note.format.major !== FORMAT_MAJOR) {
      throw new Error(`the world is in format ${note.format.major}, and this page knows ${FORMAT_MAJOR}; reload it`);
    }
    this.#token = note.token;
    this.#listener.welcome(note);
  }

  /** @param {Uint8Array} body */
  #piece(body) {
    const [id, bytes, view] = [
      hexOf(body.subarray(0, 32)),
      body.subarray(40),
      new DataView(body.buffer, body.byteOffset),
    ];
    const [size, offset] = [view.getUint32(32, true), view.getUint32(36, true)];
    // The bytes are copied so that the records are aligned.
    if (bytes.length === size) return this.#listener.blob(id, bytes.slice());
    if (offset === 0) this.#partial = new Uint8Array(size);
    this.#partial.set(bytes, offset);
    if (offset + bytes.length < size) return;
    this.#listener.blob(id, this.#partial);
    this.#partial = new Uint8Array();
  }
}

/** @type {(bytes: Uint8Array<ArrayBuffer>) => Promise<Uint8Array>} */
async function inflate(bytes) {
  const { readable, writable } = new DecompressionStream("deflate-raw");
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  // The reader reports any error too.
  Promise.all([writer.write(bytes), writer.close()]).catch(() => {});
  const chunks = [];
  for (let next = await reader.read(); !next.done; next = await reader.read()) chunks.push(next.value);
  const whole = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  chunks.reduce((at, chunk) => (whole.set(chunk, at), at + chunk.length), 0);
  return whole;
}
