// Portal culling: which rooms are visible, and in which rectangle of the screen.

import { add, compose, distanceTo, dot, inverse, lerp, rotate, subtract } from "../math.js";
import * as wire from "../wire/records.js";
import { cellRefOf } from "./spaces.js";
import { fromEye } from "./viewpoint.js";

/** @typedef {import("../math.js").Vec3} Vec3 */
/** A screen rectangle: the minimum x and y and then the maximum, from -1 to 1. @typedef {number[]} ScreenRect */
/** @typedef {{isHidden: boolean, boxes: import("../math.js").Box[], portals: wire.Portal[], overlaps: number[]}} RoomNode */
/** A level's rooms by id, including the outdoors as 0. @typedef {{rooms: Map<number, RoomNode>}} RoomGraph */
/** @typedef {RoomGraph & import("./viewpoint.js").CellTransform} Level */

const FULL_SCREEN = [-1, -1, 1, 1];
/** Within this many metres of a portal the camera counts as standing in it, and sees both sides. */
const PORTAL_THICKNESS = 0.15;
const MAX_STEPS = 20_000;
/** A flag of `Room`. */
const HIDDEN = 1;

/** @type {import("./blob_cache.js").Builder<RoomGraph>} */
function buildRoomGraph(blob) {
  const records = [{ id: 0, flags: 0 }, ...blob.records(wire.ROOM)];
  /** @type {Map<number, RoomNode>} */
  const rooms = new Map(
    records.map(({ id, flags }) => [id, { isHidden: (flags & HIDDEN) !== 0, boxes: [], portals: [], overlaps: [] }]),
  );
  for (const portal of blob.records(wire.PORTAL)) rooms.get(portal.from)?.portals.push(portal);
  for (const { room, bounds } of blob.records(wire.ROOM_BOX)) rooms.get(room)?.boxes.push(bounds);
  for (const { rooms: pair } of blob.records(wire.OVERLAP))
    pair.forEach((id, at) => rooms.get(id)?.overlaps.push(pair[1 - at]));
  return { rooms };
}

export class PortalVisibility {
  /** The room that the last camera claimed to be in, and the one that it was found in. */
  #last = [0, 0];
  /** @type {Level[]} */
  #levels = [];
  /** @type {Map<number, ScreenRect>} */
  #windows = new Map();

  /** @param {import("./draw_list.js").Frame} frame @param {import("./blob_cache.js").BlobCache} blobs */
  update({ instant, viewpoint }, blobs) {
    this.#levels = instant.tick.packet.records(wire.INTERIOR).flatMap((interior) => {
      const [found, corner] = [blobs.get(interior.rooms, buildRoomGraph), viewpoint.corner(cellRefOf(interior))];
      if (!found || !corner) return [];
      const rotation = compose(corner.rotation, interior.rotation);
      return [{ ...found, rotation, eye: rotate(inverse(interior.rotation), subtract(corner.eye, interior.offset)) }];
    });
    // A free camera keeps the id of the room that it started in, so its actual room is tracked here.
    const cameraRoom = this.#locate(viewpoint.eye.room === this.#last[0] ? this.#last[1] : viewpoint.eye.room);
    this.#last = [viewpoint.eye.room, cameraRoom];

    const windows = (this.#windows = new Map([[cameraRoom, FULL_SCREEN]]));
    const queue = [cameraRoom];
    for (let step = 0; step < Math.min(queue.length, MAX_STEPS); step++) {
      for (const level of this.#levels) {
        for (const portal of level.rooms.get(queue[step])?.portals ?? []) {
          const seen = clipToPortal(portal, level, viewpoint, windows.get(queue[step]) ?? FULL_SCREEN);
          const before = windows.get(portal.to);
          const grown = seen?.map((edge, at) => (at < 2 ? Math.min : Math.max)(edge, before?.[at] ?? edge));
          if (!grown?.some((edge, at) => edge !== before?.[at])) continue;
          windows.set(portal.to, grown);
          queue.push(portal.to);
        }
      }
    }
    // From outdoors, a level with no entrance is drawn whole, like a model.
    for (const { rooms } of windows.has(0) ? this.#levels : []) {
      if (rooms.get(0)?.portals.length) continue;
      for (const [id, room] of rooms) if (!room.isHidden) windows.set(id, FULL_SCREEN);
    }
  }

  /** @param {number} near */
  #locate(near) {
    for (const { rooms, eye } of this.#levels) {
      const adjoining = rooms.get(near)?.portals.map((portal) => portal.to) ?? [];
      const holds = (/** @type {number} */ id) => rooms.get(id)?.boxes.some((box) => distanceTo(box, eye) < 1e-6);
      const found =
        [near, ...adjoining].find(holds) ?? [...rooms].find(([id, room]) => !room.isHidden && holds(id))?.[0];
      if (found !== undefined) return found;
    }
    return 0;
  }

  /** @param {number} id */
  #room(id) {
    return id === 0 ? undefined : this.#levels.find((level) => level.rooms.has(id))?.rooms.get(id);
  }

  /** Returns whether a room is currently part of the world, and so casts shadows. @param {number} id */
  exists(id) {
    return this.#windows.has(id) || !this.#room(id)?.isHidden;
  }

  /** Returns the screen rectangle in which a room's contents may be drawn, if any. @param {number} id */
  window(id) {
    const [window, room] = [this.#windows.get(id), this.#room(id)];
    if (!room) return id !== 0 || this.#levels.length === 0 ? FULL_SCREEN : window;
    if (room.overlaps.some((other) => this.#windows.has(other))) return window;
    // The contents of a room next to a visible one may stick out through the portal.
    return window || (!room.isHidden && room.portals.some(({ to }) => this.#windows.has(to))) ? FULL_SCREEN : undefined;
  }
}

/**
 * Returns the part of `window` that is seen through a portal.
 * @type {(portal: wire.Portal, level: Level, viewpoint: import("./viewpoint.js").Viewpoint, window: ScreenRect) => ScreenRect | null}
 */
function clipToPortal({ normal, bounds }, level, viewpoint, window) {
  if (distanceTo(bounds, level.eye) < PORTAL_THICKNESS) return window;
  if (dot(normal, subtract(level.eye, bounds.min)) <= 0) return null;
  const facing = normal.findIndex((part) => Math.abs(part) > 0.5);
  const [first, second] = [1, 2].map((next) =>
    subtract(bounds.max, bounds.min).map((size, axis) => (axis === (facing + next) % 3 ? size : 0)),
  );
  const corners = [bounds.min, add(bounds.min, first), bounds.max, add(bounds.min, second)];
  const points = corners.map((corner) => viewpoint.project(fromEye(level, corner)));
  // The portal is first clipped against the camera's plane.
  const ahead = points.flatMap((point, at) => {
    const [next, least] = [points[(at + 1) % 4], 1e-4];
    const crossing =
      point[2] > least !== next[2] > least ? [lerp(point, next, (least - point[2]) / (next[2] - point[2]))] : [];
    return point[2] > least ? [point, ...crossing] : crossing;
  });
  const [xs, ys] = [0, 1].map((axis) => ahead.map((point) => point[axis] / point[2]));
  const edges = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  const seen = edges.map((edge, at) => (at < 2 ? Math.max : Math.min)(edge, window[at]));
  return seen[0] < seen[2] && seen[1] < seen[3] ? seen : null;
}
