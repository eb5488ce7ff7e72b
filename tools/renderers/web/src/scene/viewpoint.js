// A frame's camera and view frustum. The origin is the corner of the camera's cell, so it moves in whole cells.

import { FORWARD, RIGHT, UP, ZERO, add, dot, inverse, rotate, scale, subtract, normalize } from "../math.js";

/** @typedef {import("../math.js").Vec3} Vec3 */
/** @typedef {import("../math.js").Quat} Quat */

/**
 * @typedef {import("./spaces.js").Pose & {space: number, room: number, fov: number, focus: number, hides: bigint}} Eye
 */

/**
 * @typedef {object} CellTransform The transform of a cell's corner, relative to the camera.
 * @property {Quat} rotation From the axes of the cell's space to those of the camera's.
 * @property {Vec3} eye The camera's position, relative to the corner and along the axes of the cell's space.
 */

/** The tolerated screen-space error, in pixels. */
const TOLERANCE = 1.5;

/**
 * Converts a point relative to a cell's corner to be relative to the camera.
 * @type {(corner: CellTransform, point: Vec3) => Vec3}
 */
export const fromEye = (corner, point) => rotate(corner.rotation, subtract(point, corner.eye));

export class Viewpoint {
  /** @type {Map<string, CellTransform | null>} */
  #corners = new Map();

  /** @param {Eye} eye @param {import("./spaces.js").Spaces} spaces @param {number[]} size In pixels. */
  constructor(eye, spaces, size) {
    this.eye = { ...eye, ...spaces.moved(eye, ZERO) };
    this.spaces = spaces;
    this.size = size;
    /** The tangents of half the horizontal and vertical fields of view. */
    this.tanHalfFov = [size[0] / size[1], 1].map((share) => share * Math.tan(eye.fov / 2));
    /** The distance in metres within which an error of one metre is visible. */
    this.detail = size[1] / (2 * this.tanHalfFov[1]) / TOLERANCE;
    this.near = Math.min(eye.focus / 200, 0.1);
    /** Right, up and ahead. */
    this.axes = [RIGHT, UP, FORWARD].map((axis) => rotate(eye.rotation, axis));
    /** The inward normals of the frustum's four side planes. */
    this.sides = [0, 1].flatMap((axis) =>
      [-1, 1].map((sign) =>
        normalize(add(scale(this.axes[axis], sign), scale(this.axes[2], this.tanHalfFov[axis])), ZERO),
      ),
    );
  }

  /** @param {import("./spaces.js").CellRef} cellRef */
  corner(cellRef) {
    let corner = this.#corners.get(cellRef.key);
    if (corner === undefined) {
      const relation = this.spaces.relate(cellRef, this.eye);
      const eye = relation && rotate(inverse(relation.rotation), subtract(this.eye.offset, relation.translation));
      corner = eye && { rotation: relation.rotation, eye };
      this.#corners.set(cellRef.key, corner);
    }
    return corner;
  }

  /** Returns whether a sphere intersects the frustum. @param {Vec3} middle From the eye. @param {number} radius */
  intersectsSphere(middle, radius) {
    return this.sides.every((side) => !(dot(side, middle) < -radius));
  }

  /** Projects a point to x, y and w, before the perspective divide. @param {Vec3} point From the eye. */
  project(point) {
    return this.axes.map((axis, at) => dot(axis, point) / (this.tanHalfFov[at] ?? 1));
  }
}
