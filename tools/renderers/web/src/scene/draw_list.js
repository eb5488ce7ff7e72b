// Selects levels of detail in the static tree, and builds a frame's draw list.

import { batchesOf } from "../gl/batches.js";
import { distanceTo, length, centreOf, diagonalOf } from "../math.js";
import * as wire from "../wire/records.js";
import { fromEye } from "./viewpoint.js";

/** @typedef {import("../gl/batches.js").Batch} Batch */
/** @typedef {import("../gl/gpu_resources.js").Node} Node */
/** @typedef {import("./viewpoint.js").Viewpoint} Viewpoint */
/** @typedef {import("./interpolation.js").InterpolatedTick} InterpolatedTick */

/**
 * @typedef {object} Draw
 * @property {Batch} batch
 * @property {import("./viewpoint.js").CellTransform} corner
 * @property {import("../math.js").Vec3} middle The centre of its bounding sphere, relative to the camera.
 * @property {number} radius
 * @property {number} distance
 */

/** @typedef {{instant: InterpolatedTick, viewpoint: Viewpoint, draws: Draw[], lights: import("./spaces.js").LocatedLight[]}} Frame */

const MAX_DEPTH = 96;
/** A branch without a proxy is culled once it is this many times smaller than the error tolerance. */
const SMALL_OBJECT_FACTOR = 4;
/** A proxy returns only at this fraction of the tolerance, so that the level of detail doesn't flicker. */
const HYSTERESIS = 0.8;

export class DrawListBuilder {
  /** The branches that were expanded in the last complete traversal. @type {Set<string>} */
  #open = new Set();
  #blobs;
  #resources;

  /** @param {import("./blob_cache.js").BlobCache} blobs @param {import("../gl/gpu_resources.js").GpuResources} resources */
  constructor(blobs, resources) {
    this.#blobs = blobs;
    this.#resources = resources;
  }

  /**
   * Returns the nodes to draw from a tree of static content, and whether all of them have loaded.
   * @param {string} root @param {Viewpoint} viewpoint
   */
  selectStatic(root, viewpoint) {
    /** @type {Node[]} */
    const nodes = [];
    /** @type {Set<string>} */
    const open = new Set();

    /** @type {(id: string, depth: number) => boolean} */
    const visit = (id, depth) => {
      const node = depth < MAX_DEPTH ? this.#blobs.get(id, this.#resources.node) : null;
      if (!node) return node === null;
      nodes.push(node);
      return node.children.reduce((isComplete, child) => branch(child, depth + 1) && isComplete, true);
    };

    /** @type {(child: import("../gl/gpu_resources.js").Branch, depth: number) => boolean} */
    const branch = (child, depth) => {
      const [corner, wasOpen, before] = [viewpoint.corner(child.cellRef), this.#open.has(child.key), nodes.length];
      if (!corner) return true;
      const switchDistance =
        (child.proxy ? child.proxyError : diagonalOf(child.bounds) * SMALL_OBJECT_FACTOR) * viewpoint.detail;
      const isWanted =
        child.node && !(distanceTo(child.bounds, corner.eye) * (wasOpen ? HYSTERESIS : 1) > switchDistance);
      // The node or proxy that was on screen stays until its replacement has loaded completely.
      const candidates = isWanted ? [child.node, wasOpen ? "" : child.proxy] : [child.proxy, wasOpen ? child.node : ""];
      for (const candidate of candidates[1] ? candidates : [candidates[0]]) {
        nodes.length = before;
        if (!visit(candidate, depth)) continue;
        if (candidate && candidate === child.node) open.add(child.key);
        return true;
      }
      return false;
    };

    const isComplete = visit(root, 0);
    if (isComplete) this.#open = open;
    return { nodes, isComplete };
  }

  /** @type {(instant: InterpolatedTick, viewpoint: Viewpoint, nodes: Node[]) => Frame} */
  frame(instant, viewpoint, nodes) {
    const { tick } = instant;
    const models = tick.packet.records(wire.LOOK).map(({ model }) => this.#blobs.get(model, this.#resources.model));
    const groups = tick.groups.map((group) => ({
      group,
      instances: tick.instancesOf(group).map((instance) => instant.pose(instance, group)),
    }));
    const batches = [...batchesOf(groups, models, this.#resources.moving), ...nodes.flatMap((node) => node.batches)];

    const draws = batches.flatMap((batch) => {
      const corner = viewpoint.corner(batch.group.cellRef);
      if (!corner) return [];
      const [middle, distance] = [fromEye(corner, centreOf(batch.bounds)), distanceTo(batch.bounds, corner.eye)];
      const draw = { batch, corner, middle, radius: diagonalOf(batch.bounds) / 2, distance };
      return Number.isFinite(length(middle)) ? [draw] : [];
    });
    draws.sort((one, other) => one.distance - other.distance);

    // A light is interpolated with its entity, so that it doesn't run ahead of the entity's model.
    const moving = tick.lights.map((light) => {
      const owner = tick.find(light.id);
      if (!owner || owner.group.cellRef.key !== light.cellRef.key) return light;
      const { offset } = instant.pose(owner.instance, owner.group);
      return { ...light, offset: light.offset.map((part, axis) => part + offset[axis] - owner.instance.offset[axis]) };
    });
    return { instant, viewpoint, draws, lights: [...moving, ...nodes.flatMap((node) => node.lights)] };
  }
}
