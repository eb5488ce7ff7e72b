// The viewer's place in the world: its control connection, its player, and the view that it declares.

/** Milliseconds between two declarations of the view. */
const VIEW_INTERVAL = 100;
/** Milliseconds before a closed connection is opened again. */
const REOPEN = 500;
/** Milliseconds for which a refusal is shown. */
const REFUSAL_SHOWN = 4000;

export class Seat {
  /** The id by which to pick a camera and text from packets. It outlasts a connection, so the camera stays. */
  player = 0n;
  /** A new object each time that the simulation has forgotten what is held. @type {import("../ui/input.js").Controls | null} */
  controls = null;
  /** 0 while none is open. */
  #channel = 0;
  #opened = 0;
  #timer = 0;
  #view = { text: "", at: 0 };
  #refusal = { message: "", at: -Infinity };
  /** @type {string | null} */
  #name = null;
  #link;

  /** @param {import("./link.js").Link} link */
  constructor(link) {
    this.#link = link;
  }

  get refusal() {
    return performance.now() - this.#refusal.at < REFUSAL_SHOWN ? this.#refusal.message : "";
  }

  /** Connects, and joins under `name` if there is one. @param {string | null} name */
  open(name) {
    this.close();
    this.#name = name;
    this.#channel = ++this.#opened;
    this.#view = { text: "", at: 0 };
    this.#link.say(this.#channel, "open");
    this.#request({ op: "hello", id: "hello", kind: "browser", pid: 0, version: 1 });
  }

  close() {
    clearTimeout(this.#timer);
    if (this.#channel) this.#link.say(this.#channel, "close");
    this.#channel = 0;
    this.controls = null;
  }

  /** @param {number} channel @param {string} text */
  hear(channel, text) {
    if (channel !== this.#channel) return;
    if (text === "close") {
      this.#channel = 0;
      this.controls = null;
      this.#timer = setTimeout(() => this.open(this.#name), REOPEN);
      return;
    }
    const { id, result, error } = JSON.parse(text);
    if (error) this.#refusal = { message: error.message, at: performance.now() };
    else if (id === "hello" && this.#name && !result.replay)
      this.#request({ op: "join", id: "join", player: this.#name });
    else if (id === "join") [this.player, this.controls] = [BigInt(result.player), result.controls];
  }

  /** Sends a request whose reply matters only if it is a refusal. @param {object} request */
  post(request) {
    this.#request({ ...request, quiet: true });
  }

  /** @param {{space: number, position: number[], detail: number}} view */
  declare(view) {
    const [text, at] = [JSON.stringify(view), performance.now()];
    if (!this.#channel || text === this.#view.text || at - this.#view.at < VIEW_INTERVAL) return;
    this.#view = { text, at };
    this.post({ op: "view", ...view });
  }

  /** @param {object} request */
  #request(request) {
    if (this.#channel) this.#link.say(this.#channel, JSON.stringify(request));
  }
}
