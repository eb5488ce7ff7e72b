// The WebSocket to the gateway, which connects again by itself.

import { hexOf } from "../wire/container.js";
import { Decoder } from "./delta.js";

const PROTOCOL = "farfield.1";
const FORMAT_MAJOR = 1;
const [PACKET, PIECE, MISSING, DEFLATED] = [1, 2, 3, 0x80];
const [ACK, WANT] = [1, 2];
/** The first and the longest wait before connecting again, in milliseconds. */
const BACKOFF = [200, 3000];
/** The gateway says something every two seconds. */
const PATIENCE = 20_000;

/** @typedef {{world: string, role: string, player: string | null, token: string, format: {major: number}}} Welcome */

/**
 * @typedef {object} Listener
 * @property {(welcome: Welcome) => void} welcome
 * @property {(running: boolean) => void} world
 * @property {(packet: import("../wire/container.js").Container) => void} packet
 * @property {(id: string, bytes: Uint8Array | null) => void} blob Without bytes if the gateway lacks it.
 * @property {(channel: number, text: string) => void} line
 * @property {(reason: string) => void} lost
 */

export class Link {
  /** Bytes received, in all. */
  received = 0;
  /** @type {WebSocket | null} */
  #socket = null;
  #decoder = new Decoder();
  /** The blob whose pieces are coming in. */
  #partial = new Uint8Array();
  #wait = BACKOFF[0];
  #watchdog = 0;
  #token;
  #listener;

  /** @param {string} token @param {Listener} listener */
  constructor(token, listener) {
    this.#token = token;
    this.#listener = listener;
  }

  /** A page isn't told why a WebSocket was refused, so this asks first. */
  async connect() {
    const address = new URL("socket", location.href);
    const answer = await fetch(address, { headers: { Authorization: `Bearer ${this.#token}` } }).catch(() => null);
    if (answer?.status === 401) return this.#listener.lost(`Refused: ${await answer.text()}.`);
    if (!answer?.ok)
      return this.#retry(answer?.status === 503 ? "The gateway is busy." : "The gateway doesn't answer.");

    address.protocol = address.protocol.replace("http", "ws");
    const socket = new WebSocket(address, [PROTOCOL, `token.${this.#token}`]);
    socket.binaryType = "arraybuffer";
    this.#socket = socket;
    this.#decoder = new Decoder();
    let ending = "The gateway turned this page away. If it is behind a proxy, start it with --url.";
    /** @param {string} reason */
    const end = (reason) => this.#socket === socket && this.#retry(reason);
    // Inflating takes a while, and messages must keep their order.
    let turn = Promise.resolve();
    socket.onopen = () => (ending = "The connection was lost.");
    socket.onclose = ({ reason }) => end(reason ? `The gateway hung up: ${reason}.` : ending);
    socket.onmessage = ({ data }) => {
      clearTimeout(this.#watchdog);
      this.#watchdog = setTimeout(() => end("The gateway has gone silent."), PATIENCE);
      turn = turn.then(() => this.#take(socket, data)).catch((error) => void end(`Can't use it: ${error.message}.`));
    };
  }

  /** @param {number} channel @param {string} text */
  say(channel, text) {
    this.#send(`${channel} ${text}`);
  }

  /** @param {string[]} ids */
  want(ids) {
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
    setTimeout(() => this.connect(), this.#wait);
    this.#wait = Math.min(this.#wait * 2, BACKOFF[1]);
  }

  /** @param {WebSocket} socket @param {string | ArrayBuffer} data */
  async #take(socket, data) {
    if (typeof data === "string") return this.#socket === socket ? this.#read(data) : undefined;
    const message = new Uint8Array(data);
    const body = message[0] & DEFLATED ? await inflate(message.subarray(1)) : message.subarray(1);
    if (this.#socket !== socket) return;
    const kind = message[0] & ~DEFLATED;
    if (kind === PACKET) {
      this.#listener.packet(this.#decoder.decode(body));
      this.#wait = BACKOFF[0];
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
    // A copy, so that its records are aligned.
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
  // Whatever goes wrong, the reader hears of it too.
  Promise.all([writer.write(bytes), writer.close()]).catch(() => {});
  const chunks = [];
  for (let next = await reader.read(); !next.done; next = await reader.read()) chunks.push(next.value);
  const whole = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  chunks.reduce((at, chunk) => (whole.set(chunk, at), at + chunk.length), 0);
  return whole;
}
