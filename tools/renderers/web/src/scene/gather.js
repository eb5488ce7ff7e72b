// What one frame draws.

import { batchesOf } from "../gl/batches.js";
import { distanceTo, length, middleOf, widthOf } from "../math.js";
import * as wire from "../wire/records.js";
import { fromEye } from "./viewpoint.js";

/** @typedef {import("../gl/batches.js").Batch} Batch */
/** @typedef {import("../gl/art.js").Node} Node */
/** @typedef {import("./viewpoint.js").Viewpoint} Viewpoint */
/** @typedef {import("./playback.js").Moment} Moment */

/**
 * @typedef {object} Draw
 * @property {Batch} batch
 * @property {import("./viewpoint.js").Corner} corner
 * @property {import("../math.js").Vec3} middle Of a ball that holds it, from the eye.
 * @property {number} radius
 * @property {number} distance
 */

/** @typedef {{moment: Moment, viewpoint: Viewpoint, draws: Draw[], lights: wire.Light[]}} Frame */

const MAX_DEPTH = 96;
/** A branch without a proxy is left out once it is this many times narrower than the tolerance. */
const SPECK = 4;
/** A proxy comes back only this far within the tolerance, so that hovering at the threshold changes nothing. */
const HYSTERESIS = 0.8;

export class Gatherer {
  /** The branches whose nodes were in the last whole tree. @type {Set<string>} */
  #open = new Set();
  #library;
  #art;

  /** @param {import("./library.js").Library} library @param {import("../gl/art.js").Art} art */
  constructor(library, art) {
    this.#library = library;
    this.#art = art;
  }

  /**
   * The nodes to draw from a tree of still content, and whether they leave no hole.
   * @param {string} root @param {Viewpoint} viewpoint
   */
  still(root, viewpoint) {
    /** @type {Node[]} */
    const nodes = [];
    /** @type {Set<string>} */
    const open = new Set();

    /** @type {(id: string, depth: number) => boolean} */
    const visit = (id, depth) => {
      const node = depth < MAX_DEPTH ? this.#library.get(id, this.#art.node) : null;
      if (!node) return node === null;
      nodes.push(node);
      return node.children.reduce((isWhole, child) => branch(child, depth + 1) && isWhole, true);
    };

    /** @type {(child: wire.Child, depth: number) => boolean} */
    const branch = (child, depth) => {
      const [corner, wasOpen, before] = [viewpoint.corner(child.site), this.#open.has(child.name), nodes.length];
      if (!corner) return true;
      const reach = (child.proxy ? child.error : widthOf(child.bounds) * SPECK) * viewpoint.detail;
      const isWanted = child.node && !(distanceTo(child.bounds, corner.eye) * (wasOpen ? HYSTERESIS : 1) > reach);
      // Whichever side was on the screen stays until the other is whole.
      const sides = isWanted ? [child.node, wasOpen ? "" : child.proxy] : [child.proxy, wasOpen ? child.node : ""];
      for (const side of sides[1] ? sides : [sides[0]]) {
        nodes.length = before;
        if (!visit(side, depth)) continue;
        if (side && side === child.node) open.add(child.name);
        return true;
      }
      return false;
    };

    const isWhole = visit(root, 0);
    if (isWhole) this.#open = open;
    return { nodes, isWhole };
  }

  /** @type {(moment: Moment, viewpoint: Viewpoint, nodes: Node[]) => Frame} */
  frame(moment, viewpoint, nodes) {
    const { tick } = moment;
    const models = tick.packet.records(wire.LOOK).map((model) => this.#library.get(model, this.#art.model));
    const groups = tick.groups.map((group) => ({
      group,
      instances: tick.instancesOf(group).map((instance) => moment.pose(instance, group)),
    }));
    const batches = [...batchesOf(groups, models, this.#art.moving), ...nodes.flatMap((node) => node.batches)];

    const draws = batches.flatMap((batch) => {
      const corner = viewpoint.corner(batch.group.site);
      if (!corner) return [];
      const [middle, distance] = [fromEye(corner, middleOf(batch.bounds)), distanceTo(batch.bounds, corner.eye)];
      const draw = { batch, corner, middle, radius: widthOf(batch.bounds) / 2, distance };
      return Number.isFinite(length(middle)) ? [draw] : [];
    });
    draws.sort((one, other) => one.distance - other.distance);

    // A light goes with its entity, so that it doesn't run ahead of its lamp.
    const moving = tick.lights.map((light) => {
      const lamp = tick.find(light.id);
      if (!lamp || lamp.group.site.key !== light.site.key) return light;
      const { offset } = moment.pose(lamp.instance, lamp.group);
      return { ...light, offset: light.offset.map((part, axis) => part + offset[axis] - lamp.instance.offset[axis]) };
    });
    return { moment, viewpoint, draws, lights: [...moving, ...nodes.flatMap((node) => node.lights)] };
  }
}
