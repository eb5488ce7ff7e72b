// From moments to pictures. All that lives on the GPU is here, so a lost context is cured by a new stage.

import { Art } from "../gl/art.js";
import { Renderer } from "../gl/renderer.js";
import { Gatherer } from "./gather.js";
import { Library } from "./library.js";
import { pick } from "./pick.js";
import { Rooms } from "./rooms.js";
import { Viewpoint } from "./viewpoint.js";

/** Milliseconds for which the picture waits for a tick's still content, before it goes on with older. */
const HOLD = 500;

export class Stage {
  library = new Library();
  /** The last one drawn. @type {import("./gather.js").Frame | null} */
  frame = null;
  /** Whether that frame's still content was its own tick's, with no hole. */
  isWhole = false;
  /** The last tree that was whole, and when. */
  #whole = { root: "", timeline: -1n, at: -Infinity };
  /** All that the last frame followed from, but for its tick. */
  #key = "";
  #rooms = new Rooms();
  #art;
  #gatherer;
  #renderer;

  /** @param {WebGL2RenderingContext} gl @param {import("../gl/programs.js").Sources} sources */
  constructor(gl, sources) {
    this.#art = new Art(gl);
    this.#renderer = new Renderer(gl, sources);
    this.#gatherer = new Gatherer(this.library, this.#art);
  }

  /**
   * Draws a frame and gives it, unless the last picture is to stay for now.
   * @param {import("./playback.js").Moment} moment @param {import("./viewpoint.js").Eye} eye @param {number[]} size
   */
  show(moment, eye, size) {
    const [{ root, timeline }, now] = [moment.tick.info, performance.now()];
    // A picture that wouldn't change costs nothing.
    const key = String([moment.fraction, Object.values(eye), size, this.library.arrivals]);
    if (this.isWhole && this.frame?.moment.tick === moment.tick && key === this.#key) {
      this.#whole.at = now;
      return null;
    }
    const viewpoint = new Viewpoint(eye, moment.spaces, size);
    const still = this.#gatherer.still(root, viewpoint);
    if (still.isWhole) this.#whole = { root, timeline, at: now };
    else if (root !== this.#whole.root && now - this.#whole.at < HOLD) return null;
    const older =
      still.isWhole || timeline !== this.#whole.timeline ? null : this.#gatherer.still(this.#whole.root, viewpoint);

    this.frame = this.#gatherer.frame(
      moment,
      viewpoint,
      older?.isWhole && this.#whole.root ? older.nodes : still.nodes,
    );
    this.isWhole = still.isWhole;
    this.#key = key;
    this.#rooms.look(this.frame, this.library);
    this.#renderer.draw(this.frame, this.#rooms);
    return this.frame;
  }

  /** @param {number[]} point On the screen, from -1 to 1 across and up. */
  pick(point) {
    return this.frame && pick(this.frame, point, (id) => this.library.get(id, this.#art.model));
  }
}
