// The viewer's main loop, which ties together the connection, the camera and the renderer.

import { GatewayConnection } from "./net/gateway_connection.js";
import { ControlSession } from "./net/control_session.js";
import { Playback, Tick } from "./scene/interpolation.js";
import { SceneRenderer } from "./scene/scene_renderer.js";
import { Viewpoint } from "./scene/viewpoint.js";
import { Hud, element, show } from "./ui/hud.js";
import { Bindings, Input } from "./ui/input.js";
import { CameraController } from "./ui/camera_controller.js";

/** The most pixels that are rendered. A larger canvas is upscaled. */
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

/** The viewer dispatches a `frame` event after each frame that it draws. */
export class Viewer extends EventTarget {
  playback = new Playback();
  controller = new CameraController();
  #hud = new Hud();
  /** @type {Bindings | null} */
  #bindings = null;
  /** @type {import("./net/gateway_connection.js").Welcome | null} */
  #welcome = null;
  /** The reason why no packets are arriving, or "" if they are. */
  #problem = "Connecting…";
  #notice = "";
  #lastFrame = 0;
  #canvas;
  #input;
  #gateway;
  #session;

  /**
   * @param {WebGL2RenderingContext} gl @param {import("./gl/programs.js").Sources} sources @param {string} token
   * @param {(token: string) => void} remember Receives the token to reconnect with.
   */
  constructor(gl, sources, token, remember) {
    super();
    const canvas = (this.#canvas = /** @type {HTMLCanvasElement} */ (gl.canvas));
    this.scene = new SceneRenderer(gl, sources);
    this.#input = new Input(canvas, (pressed) => this.#press(pressed));
    this.#gateway = new GatewayConnection(token, {
      welcome: (welcome) => {
        this.#welcome = welcome;
        this.#problem = WAITING;
        document.title = `${welcome.world} · Farfield`;
        remember(welcome.token);
        show("world", welcome.world);
      },
      world: (running) => (running ? this.#session.open(this.#playerName()) : this.#disconnect(WAITING)),
      packet: (packet) => {
        this.playback.take(new Tick(packet, performance.now() / 1000));
        this.#problem = "";
      },
      blob: (id, bytes) => this.scene.blobs.take(id, bytes),
      line: (channel, text) => this.#session.receive(channel, text),
      lost: (reason) => this.#disconnect(reason),
    });
    this.#session = new ControlSession(this.#gateway);

    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => (this.scene = new SceneRenderer(gl, sources)));
    canvas.addEventListener("click", () => this.controller.isPlaying && canvas.requestPointerLock?.()?.catch(() => {}));
    canvas.addEventListener("dblclick", (event) => this.#follow(event));
    const buttons = {
      follow: () => this.controller.useWorldCamera(),
      fly: () => this.controller.fly(),
      keys: () => element("help").toggleAttribute("hidden"),
    };
    for (const [id, act] of Object.entries(buttons)) {
      element(id).addEventListener("click", act);
      // Space is the jump key, so a click must not leave the focus on a button.
      element(id).addEventListener("mousedown", (event) => event.preventDefault());
    }
  }

  start() {
    /** @param {number} now */
    const loop = (now) => {
      this.#frame(now);
      requestAnimationFrame(loop);
    };
    requestAnimationFrame(loop);
    return this.#gateway.connect();
  }

  #playerName() {
    return this.#welcome?.player ?? (this.#welcome?.role === "administer" ? "admin" : null);
  }

  /** Handles the loss of the simulation. The last image stays on screen. @param {string} reason */
  #disconnect(reason) {
    this.#problem = reason;
    this.#session.close();
    this.playback.cut();
    this.scene.blobs.forgetRequests();
  }

  /** @param {string | null} pressed */
  #press(pressed) {
    this.#sendInput([0, 0], 0);
    // A game's own binding of a key takes priority.
    if (!pressed || (this.controller.isPlaying && this.#bindings?.uses(pressed))) return;
    if (pressed === "Tab") this.controller[this.controller.mode === "world" ? "fly" : "useWorldCamera"]();
    if (pressed === "KeyH") element("help").toggleAttribute("hidden");
    if (pressed === "KeyP" && this.#welcome?.role === "administer") {
      this.#session.post({ op: this.scene.frame?.instant.tick.isPaused ? "resume" : "pause" });
    }
  }

  /** @param {MouseEvent} event */
  #follow({ clientX, clientY }) {
    const hit =
      !this.controller.isPlaying && this.scene.pick([(2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight]);
    if (hit) this.controller.follow(hit.id, hit.distance);
  }

  /**
   * Sends input to the game. Nothing is held while the user controls the camera.
   * @param {number[]} motion @param {number} seconds
   */
  #sendInput(motion, seconds) {
    const { controls } = this.#session;
    if (controls !== (this.#bindings?.controls ?? null)) this.#bindings = controls && new Bindings(controls);
    const request = this.controller.isPlaying
      ? this.#bindings?.change(this.#input.down, motion, seconds)
      : this.#bindings?.change(new Set(), [0, 0], 0);
    if (request) this.#session.post(request);
  }

  /** @param {number} now In milliseconds. */
  #frame(now) {
    const [seconds, instant] = [Math.min((now - this.#lastFrame) / 1000, 0.25), this.playback.instant(now / 1000)];
    this.#lastFrame = now;
    if (instant) {
      this.controller.update(instant, this.#session.player, this.#input, seconds);
      this.#sendInput(this.#input.motion, seconds);
      const size = this.#resizeCanvas();
      const { eye, detail } = new Viewpoint(this.controller.eye, instant.spaces, size);
      this.#session.reportView({ space: eye.space, position: instant.spaces.metres(eye), detail });
      const frame = this.scene.render(instant, eye, size);
      if (frame) this.dispatchEvent(new Event("frame"));
      if (this.scene.frame)
        this.#notice = this.#hud.update(this.scene.frame, this.#session.player, this.#gateway.received);
    }
    const wants = this.#problem ? [] : this.scene.blobs.endFrame(now);
    if (wants.length > 0) this.#gateway.requestBlobs(wants);
    this.#input.endFrame();
    this.#updateLabels();
  }

  #resizeCanvas() {
    const { clientWidth, clientHeight } = this.#canvas;
    const density = Math.min(devicePixelRatio, Math.sqrt(MAX_PIXELS / (clientWidth * clientHeight)));
    const [width, height] = [clientWidth, clientHeight].map((side) => Math.max(Math.round(side * density), 1));
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    return [width, height];
  }

  #updateLabels() {
    const [name, isHome] = [this.#playerName(), this.controller.mode === "world"];
    show(
      "who",
      this.#welcome ? (name ? `as ${name}` : "watching") + (this.scene.blobs.isLoading ? ", loading" : "") : "",
    );
    show("notice", this.#problem || this.#session.refusal || this.#notice);
    element("lamp").classList.toggle("live", !this.#problem);
    const pressed = { follow: isHome, fly: !isHome, keys: !element("help").hidden };
    for (const [id, isOn] of Object.entries(pressed)) element(id).ariaPressed = String(isOn);
    const own = this.controller.isPlaying
      ? [["Click", "take the mouse"], ...(this.#bindings?.help() ?? [])]
      : FLYING_HELP;
    this.#hud.help([...own, ...COMMON_HELP, ...(this.#welcome?.role === "administer" ? [["P", "pause"]] : [])]);
  }
}
