// The viewer's control connection: its player, and the view that it reports.

/** The minimum milliseconds between two reports of the view. */
const VIEW_INTERVAL = 100;
/** Milliseconds before a closed connection is opened again. */
const REOPEN_DELAY = 500;
/** Milliseconds for which a refusal is shown. */
const REFUSAL_SHOWN = 4000;

export class ControlSession {
  /** The id that selects a camera and HUD text in packets. It outlasts a connection, so the camera doesn't jump. */
  player = 0n;
  /**
   * The game's controls. It is a new object whenever the simulation has forgotten which keys are held.
   * @type {import("../ui/input.js").Controls | null}
   */
  controls = null;
  /** The open channel's number, or 0 if there is none. */
  #channel = 0;
  #opened = 0;
  #timer = 0;
  #view = { text: "", at: 0 };
  #refusal = { message: "", at: -Infinity };
  /** @type {string | null} */
  #name = null;
  #gateway;

  /** @param {import("./gateway_connection.js").GatewayConnection} gateway */
  constructor(gateway) {
    this.#gateway = gateway;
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
    this.#gateway.sendLine(this.#channel, "open");
    this.#request({ op: "hello", id: "hello", kind: "browser", pid: 0, version: 1 });
  }

  close() {
    clearTimeout(this.#timer);
    if (this.#channel) this.#gateway.sendLine(this.#channel, "close");
    this.#channel = 0;
    this.controls = null;
  }

  /** @param {number} channel @param {string} text */
  receive(channel, text) {
    if (channel !== this.#channel) return;
    if (text === "close") {
      this.#channel = 0;
      this.controls = null;
      this.#timer = setTimeout(() => this.open(this.#name), REOPEN_DELAY);
      return;
    }
    const { id, result, error } = JSON.parse(text);
    if (error) this.#refusal = { message: error.message, at: performance.now() };
    else if (id === "hello" && this.#name && !result.replay)
      this.#request({ op: "join", id: "join", player: this.#name });
    else if (id === "join") [this.player, this.controls] = [BigInt(result.player), result.controls];
  }

  /** Sends a request that gets a reply only if it is refused. @param {object} request */
  post(request) {
    this.#request({ ...request, quiet: true });
  }

  /** @param {{space: number, position: number[], detail: number}} view */
  reportView(view) {
    const [text, at] = [JSON.stringify(view), performance.now()];
    if (!this.#channel || text === this.#view.text || at - this.#view.at < VIEW_INTERVAL) return;
    this.#view = { text, at };
    this.post({ op: "view", ...view });
  }

  /** @param {object} request */
  #request(request) {
    if (this.#channel) this.#gateway.sendLine(this.#channel, JSON.stringify(request));
  }
}
