// Renders frames. It owns all GPU state, so a lost WebGL context is recovered by creating a new one.

import { GpuResources } from "../gl/gpu_resources.js";
import { Renderer } from "../gl/renderer.js";
import { DrawListBuilder } from "./draw_list.js";
import { BlobCache } from "./blob_cache.js";
import { pick } from "./pick.js";
import { PortalVisibility } from "./portal_culling.js";
import { Viewpoint } from "./viewpoint.js";

/** Milliseconds for which a frame waits for its tick's static content, before it falls back on older content. */
const MAX_HOLD = 500;

export class SceneRenderer {
  blobs = new BlobCache();
  /** The last frame drawn. @type {import("./draw_list.js").Frame | null} */
  frame = null;
  /** Whether that frame had all of its own tick's static content. */
  isComplete = false;
  /** The last tree that had loaded completely, and when. */
  #lastComplete = { root: "", timeline: -1n, at: -Infinity };
  /** All inputs of the last frame except its tick, for detecting that nothing has changed. */
  #key = "";
  #rooms = new PortalVisibility();
  #resources;
  #drawList;
  #renderer;

  /** @param {WebGL2RenderingContext} gl @param {import("../gl/programs.js").Sources} sources */
  constructor(gl, sources) {
    this.#resources = new GpuResources(gl);
    this.#renderer = new Renderer(gl, sources);
    this.#drawList = new DrawListBuilder(this.blobs, this.#resources);
  }

  /**
   * Draws a frame and returns it, or returns null if the last image is to stay on screen.
   * @param {import("./interpolation.js").InterpolatedTick} instant @param {import("./viewpoint.js").Eye} eye @param {number[]} size
   */
  render(instant, eye, size) {
    const [{ root, timeline }, now] = [instant.tick.info, performance.now()];
    // A frame that would be identical is skipped.
    const key = String([instant.fraction, Object.values(eye), size, this.blobs.arrivals]);
    if (this.isComplete && this.frame?.instant.tick === instant.tick && key === this.#key) {
      this.#lastComplete.at = now;
      return null;
    }
    const viewpoint = new Viewpoint(eye, instant.spaces, size);
    const selected = this.#drawList.selectStatic(root, viewpoint);
    if (selected.isComplete) this.#lastComplete = { root, timeline, at: now };
    else if (root !== this.#lastComplete.root && now - this.#lastComplete.at < MAX_HOLD) return null;
    const older =
      selected.isComplete || timeline !== this.#lastComplete.timeline
        ? null
        : this.#drawList.selectStatic(this.#lastComplete.root, viewpoint);

    this.frame = this.#drawList.frame(
      instant,
      viewpoint,
      older?.isComplete && this.#lastComplete.root ? older.nodes : selected.nodes,
    );
    this.isComplete = selected.isComplete;
    this.#key = key;
    this.#rooms.update(this.frame, this.blobs);
    this.#renderer.draw(this.frame, this.#rooms);
    return this.frame;
  }

  /** @param {number[]} point On the screen, from -1 to 1 across and up. */
  pick(point) {
    return this.frame && pick(this.frame, point, (id) => this.blobs.get(id, this.#resources.model));
  }
}
