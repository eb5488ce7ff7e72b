// The viewer: one connection, one camera, and a frame whenever the browser asks for one.

import { Link } from "./net/link.js";
import { Seat } from "./net/seat.js";
import { Playback, Tick } from "./scene/playback.js";
import { Stage } from "./scene/stage.js";
import { Viewpoint } from "./scene/viewpoint.js";
import { Hud, element, show } from "./ui/hud.js";
import { Bindings, Input } from "./ui/input.js";
import { Pilot } from "./ui/pilot.js";

/** The most pixels that are drawn. A larger picture is stretched. */
const MAX_PIXELS = 2560 * 1440;
const WAITING = "Waiting for the simulation…";

const FLYING_HELP = [
  ["W A S D", "fly"],
  ["E Q", "up and down"],
  ["Drag, arrows", "look"],
  ["Wheel, Shift", "speed"],
];
const COMMON_HELP = [
  ["Double click", "follow what moves"],
  ["Tab", "fly, or go back"],
  ["H", "these keys"],
];

/** It dispatches a `frame` event after each picture. */
export class Viewer extends EventTarget {
  playback = new Playback();
  pilot = new Pilot();
  #hud = new Hud();
  /** @type {Bindings | null} */
  #bindings = null;
  /** @type {import("./net/link.js").Welcome | null} */
  #welcome = null;
  /** Why nothing is coming, if it isn't. */
  #trouble = "Connecting…";
  #notice = "";
  #lastFrame = 0;
  #canvas;
  #input;
  #link;
  #seat;

  /**
   * @param {WebGL2RenderingContext} gl @param {import("./gl/programs.js").Sources} sources @param {string} token
   * @param {(token: string) => void} remember Is given the token to come back with.
   */
  constructor(gl, sources, token, remember) {
    super();
    const canvas = (this.#canvas = /** @type {HTMLCanvasElement} */ (gl.canvas));
    this.stage = new Stage(gl, sources);
    this.#input = new Input(canvas, (pressed) => this.#press(pressed));
    this.#link = new Link(token, {
      welcome: (welcome) => {
        this.#welcome = welcome;
        this.#trouble = WAITING;
        document.title = `${welcome.world} · Farfield`;
        remember(welcome.token);
        show("world", welcome.world);
      },
      world: (running) => (running ? this.#seat.open(this.#playerName()) : this.#part(WAITING)),
      packet: (packet) => {
        this.playback.take(new Tick(packet, performance.now() / 1000));
        this.#trouble = "";
      },
      blob: (id, bytes) => this.stage.library.take(id, bytes),
      line: (channel, text) => this.#seat.hear(channel, text),
      lost: (reason) => this.#part(reason),
    });
    this.#seat = new Seat(this.#link);

    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => (this.stage = new Stage(gl, sources)));
    canvas.addEventListener("click", () => this.pilot.isPlaying && canvas.requestPointerLock?.()?.catch(() => {}));
    canvas.addEventListener("dblclick", (event) => this.#follow(event));
    const buttons = {
      follow: () => this.pilot.goHome(),
      fly: () => this.pilot.fly(),
      keys: () => element("help").toggleAttribute("hidden"),
    };
    for (const [id, act] of Object.entries(buttons)) {
      element(id).addEventListener("click", act);
      // Space is for jumping, so a click leaves no button with the focus.
      element(id).addEventListener("mousedown", (event) => event.preventDefault());
    }
  }

  start() {
    /** @param {number} now */
    const turn = (now) => {
      this.#frame(now);
      requestAnimationFrame(turn);
    };
    requestAnimationFrame(turn);
    return this.#link.connect();
  }

  #playerName() {
    return this.#welcome?.player ?? (this.#welcome?.role === "administer" ? "admin" : null);
  }

  /** The last picture stays. @param {string} reason */
  #part(reason) {
    this.#trouble = reason;
    this.#seat.close();
    this.playback.cut();
    this.stage.library.hangUp();
  }

  /** @param {string | null} pressed */
  #press(pressed) {
    this.#play([0, 0], 0);
    // A game's own use of a key comes first.
    if (!pressed || (this.pilot.isPlaying && this.#bindings?.uses(pressed))) return;
    if (pressed === "Tab") this.pilot[this.pilot.mode === "world" ? "fly" : "goHome"]();
    if (pressed === "KeyH") element("help").toggleAttribute("hidden");
    if (pressed === "KeyP" && this.#welcome?.role === "administer") {
      this.#seat.post({ op: this.stage.frame?.moment.tick.isPaused ? "resume" : "pause" });
    }
  }

  /** @param {MouseEvent} event */
  #follow({ clientX, clientY }) {
    const hit =
      !this.pilot.isPlaying && this.stage.pick([(2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight]);
    if (hit) this.pilot.follow(hit.id, hit.distance);
  }

  /** Tells the game what is held, which is nothing while the camera is the user's. @param {number[]} motion @param {number} seconds */
  #play(motion, seconds) {
    const { controls } = this.#seat;
    if (controls !== (this.#bindings?.controls ?? null)) this.#bindings = controls && new Bindings(controls);
    const request = this.pilot.isPlaying
      ? this.#bindings?.change(this.#input.down, motion, seconds)
      : this.#bindings?.change(new Set(), [0, 0], 0);
    if (request) this.#seat.post(request);
  }

  /** @param {number} now In milliseconds. */
  #frame(now) {
    const [seconds, moment] = [Math.min((now - this.#lastFrame) / 1000, 0.25), this.playback.moment(now / 1000)];
    this.#lastFrame = now;
    if (moment) {
      this.pilot.steer(moment, this.#seat.player, this.#input, seconds);
      this.#play(this.#input.motion, seconds);
      const size = this.#fit();
      const { eye, detail } = new Viewpoint(this.pilot.eye, moment.spaces, size);
      this.#seat.declare({ space: eye.space, position: moment.spaces.metres(eye), detail });
      const frame = this.stage.show(moment, eye, size);
      if (frame) this.dispatchEvent(new Event("frame"));
      if (this.stage.frame) this.#notice = this.#hud.update(this.stage.frame, this.#seat.player, this.#link.received);
    }
    const wants = this.#trouble ? [] : this.stage.library.settle(now);
    if (wants.length > 0) this.#link.want(wants);
    this.#input.settle();
    this.#label();
  }

  #fit() {
    const { clientWidth, clientHeight } = this.#canvas;
    const density = Math.min(devicePixelRatio, Math.sqrt(MAX_PIXELS / (clientWidth * clientHeight)));
    const [width, height] = [clientWidth, clientHeight].map((side) => Math.max(Math.round(side * density), 1));
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    return [width, height];
  }

  #label() {
    const [name, isHome] = [this.#playerName(), this.pilot.mode === "world"];
    show(
      "who",
      this.#welcome ? (name ? `as ${name}` : "watching") + (this.stage.library.isLoading ? ", loading" : "") : "",
    );
    show("notice", this.#trouble || this.#seat.refusal || this.#notice);
    element("lamp").classList.toggle("live", !this.#trouble);
    const pressed = { follow: isHome, fly: !isHome, keys: !element("help").hidden };
    for (const [id, isOn] of Object.entries(pressed)) element(id).ariaPressed = String(isOn);
    const own = this.pilot.isPlaying ? [["Click", "take the mouse"], ...(this.#bindings?.help() ?? [])] : FLYING_HELP;
    this.#hud.help([...own, ...COMMON_HELP, ...(this.#welcome?.role === "administer" ? [["P", "pause"]] : [])]);
  }
}
