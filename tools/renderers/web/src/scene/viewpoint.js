// Where a frame is seen from. Its origin is the corner of its camera's cell, and moves only in whole cells.

import { AHEAD, RIGHT, UP, ZERO, add, dot, inverse, rotate, scale, subtract, unit } from "../math.js";

/** @typedef {import("../math.js").Vec3} Vec3 */
/** @typedef {import("../math.js").Quat} Quat */

/**
 * @typedef {import("./spaces.js").Pose & {space: number, room: number, fov: number, focus: number, hides: bigint}} Eye
 */

/**
 * @typedef {object} Corner A cell's corner, as it lies from the eye.
 * @property {Quat} rotation Takes its space's axes to the eye's space's.
 * @property {Vec3} eye The eye, from the corner and along its space's axes.
 */

/** Pixels of error that are tolerated. */
const TOLERANCE = 1.5;

/** Metres from the eye to a point that is measured from a corner. @type {(corner: Corner, point: Vec3) => Vec3} */
export const fromEye = (corner, point) => rotate(corner.rotation, subtract(point, corner.eye));

export class Viewpoint {
  /** @type {Map<string, Corner | null>} */
  #corners = new Map();

  /** @param {Eye} eye @param {import("./spaces.js").Spaces} spaces @param {number[]} size In pixels. */
  constructor(eye, spaces, size) {
    this.eye = { ...eye, ...spaces.moved(eye, ZERO) };
    this.spaces = spaces;
    this.size = size;
    /** The tangents of half the field of view, across and up. */
    this.spread = [size[0] / size[1], 1].map((share) => share * Math.tan(eye.fov / 2));
    /** An error of one metre shows from within this many metres. */
    this.detail = size[1] / (2 * this.spread[1]) / TOLERANCE;
    this.near = Math.min(eye.focus / 200, 0.1);
    /** Right, up and ahead. */
    this.axes = [RIGHT, UP, AHEAD].map((axis) => rotate(eye.rotation, axis));
    /** The inward normals of the four sides of what it sees. */
    this.sides = [0, 1].flatMap((axis) =>
      [-1, 1].map((sign) => unit(add(scale(this.axes[axis], sign), scale(this.axes[2], this.spread[axis])), ZERO)),
    );
  }

  /** @param {import("../wire/records.js").Site} site */
  corner(site) {
    let corner = this.#corners.get(site.key);
    if (corner === undefined) {
      const relation = this.spaces.relate(site, this.eye);
      const eye = relation && rotate(inverse(relation.rotation), subtract(this.eye.offset, relation.translation));
      corner = eye && { rotation: relation.rotation, eye };
      this.#corners.set(site.key, corner);
    }
    return corner;
  }

  /** Whether any of a ball is in view. @param {Vec3} middle From the eye. @param {number} radius */
  sees(middle, radius) {
    return this.sides.every((side) => !(dot(side, middle) < -radius));
  }

  /** A point's place on the screen, as x and y that are yet to be divided by w. @param {Vec3} point From the eye. */
  project(point) {
    return this.axes.map((axis, at) => dot(axis, point) / (this.spread[at] ?? 1));
  }
}
