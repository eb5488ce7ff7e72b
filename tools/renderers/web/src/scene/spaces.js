// The tree of spaces, which are frames of reference. Two spaces are related through their nearest common ancestor,
// never through the root, and cells are subtracted as integers.

import { IDENTITY, UP, ZERO, add, compose, inverse, rotate, scale, slerp, subtract, normalize } from "../math.js";

/** @typedef {import("../math.js").Vec3} Vec3 */
/** @typedef {import("../math.js").Quat} Quat */
/** @typedef {import("../wire/container.js").Cell} Cell */
/** @typedef {import("../wire/records.js").Space} Space */
/** @typedef {{cell: Cell, offset: Vec3}} Position */
/** @typedef {Position & {rotation: Quat}} Pose */
/** @typedef {{space: number, cell: Cell}} Corner */
/** A cell and its space, with a key for use in maps. @typedef {Corner & {key: string}} CellRef */
/** @typedef {import("../wire/records.js").Group & {cellRef: CellRef}} LocatedGroup */
/** @typedef {import("../wire/records.js").Light & {cellRef: CellRef}} LocatedLight */

export const ORIGIN_CELL = [0n, 0n, 0n];

/** @type {(record: Corner) => CellRef} */
export const cellRefOf = ({ space, cell }) => ({ space, cell, key: `${space}:${cell}` });

/** Adds a `cellRef` to a record, so that its key is built only once. @template {Corner} T @param {T} record */
export const located = (record) => ({ ...record, cellRef: cellRefOf(record) });

export class Spaces {
  /** @type {Map<number, Space & {depth: number}>} */
  #byId = new Map();

  /** @param {Space[]} records Parents first. @param {number} cellWidth */
  constructor(records, cellWidth) {
    this.records = records;
    this.cellWidth = cellWidth;
    for (const record of records) {
      const depth = record.id === 0 ? 0 : this.#depth(record.parent) + 1;
      if (!this.#byId.has(record.id) && depth >= 0) this.#byId.set(record.id, { ...record, depth });
    }
  }

  /** Returns a space's depth in the tree, or NaN if there is no such space. @param {number} id */
  #depth(id) {
    return id === 0 ? 0 : (this.#byId.get(id)?.depth ?? NaN);
  }

  /** @param {number} id */
  get(id) {
    return this.#byId.get(id);
  }

  /** @param {number} id */
  has(id) {
    return this.#depth(id) >= 0;
  }

  /** Returns whether `inner` is `outer` or one of its descendants. @type {(outer: number, inner: number) => boolean} */
  contains(outer, inner) {
    const parent = inner === 0 ? undefined : this.get(inner)?.parent;
    return inner === outer || (parent !== undefined && this.contains(outer, parent));
  }

  /** @type {(from: Position, to: Position) => Vec3} */
  between(from, to) {
    const cells = to.cell.map((index, axis) => Number(index - from.cell[axis]));
    return add(scale(cells, this.cellWidth), subtract(to.offset, from.offset));
  }

  /** Returns the position in metres from the space's origin, rounded to f64. @param {Position} position */
  metres(position) {
    return this.between({ cell: ORIGIN_CELL, offset: ZERO }, position);
  }

  /**
   * Returns a position moved by `metres`, relative to the cell that then contains it.
   * @type {(position: Position, metres: Vec3) => Position}
   */
  moved({ cell, offset }, metres) {
    // Whole cells are split off first, so that a long move doesn't round the offset away.
    const cellsIn = (/** @type {Vec3} */ v) =>
      v.map((part) => (Number.isFinite(part) ? Math.floor(part / this.cellWidth) : 0));
    const whole = cellsIn(metres);
    const sum = add(offset, subtract(metres, scale(whole, this.cellWidth)));
    const carried = cellsIn(sum);
    return {
      cell: cell.map((index, axis) => index + BigInt(whole[axis]) + BigInt(carried[axis])),
      offset: subtract(sum, scale(carried, this.cellWidth)),
    };
  }

  /**
   * Returns the transform from one cell's corner to another's, or null if either space is unknown.
   * @type {(from: Corner, to: Corner) => {rotation: Quat, translation: Vec3} | null}
   */
  relate(from, to) {
    const ends = [from, to].map(({ space, cell }) => ({ space, pose: { cell, offset: ZERO, rotation: IDENTITY } }));
    while (ends[0].space !== ends[1].space) {
      if (!ends.every((end) => this.has(end.space))) return null;
      const deeper = ends[Number(this.#depth(ends[1].space) > this.#depth(ends[0].space))];
      const space = /** @type {Space} */ (this.get(deeper.space));
      [deeper.space, deeper.pose] = [space.parent, this.#toParent(space, deeper.pose)];
    }
    const back = inverse(ends[1].pose.rotation);
    return {
      rotation: compose(back, ends[0].pose.rotation),
      translation: rotate(back, this.between(ends[1].pose, ends[0].pose)),
    };
  }

  /** Transforms a pose from `space` to its parent. @type {(space: Pose, inner: Pose) => Pose} */
  #toParent(space, inner) {
    const rotation = compose(space.rotation, inner.rotation);
    if (space.rotation.some((part, at) => part !== IDENTITY[at])) {
      return { ...this.moved(space, rotate(space.rotation, this.metres(inner))), rotation };
    }
    // Cells stay integers for as long as the grids are aligned.
    const cell = space.cell.map((index, axis) => index + inner.cell[axis]);
    return { cell, offset: add(space.offset, inner.offset), rotation };
  }

  /**
   * Transforms a pose in `space` to be relative to the corner `to`.
   * @type {(pose: Pose, space: number, to: Corner) => Pose | null}
   */
  express(pose, space, to) {
    const relation = this.relate({ space, cell: pose.cell }, to);
    if (!relation) return null;
    const offset = add(rotate(relation.rotation, pose.offset), relation.translation);
    return { cell: to.cell, offset, rotation: compose(relation.rotation, pose.rotation) };
  }

  /**
   * Interpolates from a pose in `wasIn` to one in `space`. Call it on the earlier tick's spaces.
   * @type {(from: Pose, wasIn: number, to: Pose, space: number, fraction: number) => Pose}
   */
  blend(from, wasIn, to, space, fraction) {
    const start = wasIn === space ? from : this.express(from, wasIn, { space, cell: to.cell });
    if (!start) return to;
    const offset = subtract(to.offset, scale(this.between(start, to), 1 - fraction));
    const isStill = start.rotation.every((part, at) => part === to.rotation[at]);
    return { cell: to.cell, offset, rotation: isStill ? to.rotation : slerp(start.rotation, to.rotation, fraction) };
  }

  /** Interpolates from these spaces to `later`. @param {Spaces} later @param {number} fraction */
  toward(later, fraction) {
    const records = later.records.map((space) => {
      const was = this.get(space.id);
      if (!was || was.discontinuity !== space.discontinuity) return space;
      const from = was.parent === space.parent ? was : { cell: ORIGIN_CELL, offset: ZERO, rotation: IDENTITY };
      const pose = this.blend(from, from === was ? was.parent : was.id, space, space.parent, fraction);
      return { ...space, ...pose, clock: was.clock + (space.clock - was.clock) * fraction };
    });
    return new Spaces(records, later.cellWidth);
  }

  /**
   * Returns the up direction: away from the space's mass if it has one, and otherwise its Y.
   * @param {Position & {space: number}} place
   */
  up(place) {
    return (this.get(place.space)?.gm ?? 0) > 0 ? normalize(this.metres(place), UP) : UP;
  }
}
