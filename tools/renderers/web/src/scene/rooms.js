// Which rooms a frame shows, and through which part of the screen.

import { add, compose, distanceTo, dot, inverse, mix, rotate, subtract } from "../math.js";
import * as wire from "../wire/records.js";
import { fromEye } from "./viewpoint.js";

/** @typedef {import("../math.js").Vec3} Vec3 */
/** The least x and y and then the greatest, from -1 to 1. @typedef {number[]} Window */
/** @typedef {{isHidden: boolean, boxes: import("../math.js").Box[], portals: wire.Portal[], overlaps: number[]}} Room */
/** A level's rooms by id. The outdoors are among them, as 0. @typedef {{rooms: Map<number, Room>}} Graph */
/** @typedef {Graph & import("./viewpoint.js").Corner} Level */

const WHOLE = [-1, -1, 1, 1];
/** Metres from a portal within which the eye stands in it, and so sees both sides. */
const THRESHOLD = 0.15;
const MAX_STEPS = 20_000;

/** @type {import("./library.js").Builder<Graph>} */
function graph(blob) {
  const records = [{ id: 0, isHidden: false }, ...blob.records(wire.ROOM)];
  /** @type {Map<number, Room>} */
  const rooms = new Map(records.map(({ id, isHidden }) => [id, { isHidden, boxes: [], portals: [], overlaps: [] }]));
  for (const portal of blob.records(wire.PORTAL)) rooms.get(portal.from)?.portals.push(portal);
  for (const { room, bounds } of blob.records(wire.ROOM_BOX)) rooms.get(room)?.boxes.push(bounds);
  for (const pair of blob.records(wire.OVERLAP)) pair.forEach((id, at) => rooms.get(id)?.overlaps.push(pair[1 - at]));
  return { rooms };
}

export class Rooms {
  /** The room that the last eye named, and the one that it was found in. */
  #last = [0, 0];
  /** @type {Level[]} */
  #levels = [];
  /** @type {Map<number, Window>} */
  #windows = new Map();

  /** @param {import("./gather.js").Frame} frame @param {import("./library.js").Library} library */
  look({ moment, viewpoint }, library) {
    this.#levels = moment.tick.packet.records(wire.INTERIOR).flatMap((interior) => {
      const [found, corner] = [library.get(interior.rooms, graph), viewpoint.corner(interior.site)];
      if (!found || !corner) return [];
      const rotation = compose(corner.rotation, interior.rotation);
      return [{ ...found, rotation, eye: rotate(inverse(interior.rotation), subtract(corner.eye, interior.offset)) }];
    });
    // A camera that is flown goes on naming the room that it started in, so it is followed here.
    const home = this.#locate(viewpoint.eye.room === this.#last[0] ? this.#last[1] : viewpoint.eye.room);
    this.#last = [viewpoint.eye.room, home];

    const windows = (this.#windows = new Map([[home, WHOLE]]));
    const queue = [home];
    for (let step = 0; step < Math.min(queue.length, MAX_STEPS); step++) {
      for (const level of this.#levels) {
        for (const portal of level.rooms.get(queue[step])?.portals ?? []) {
          const seen = through(portal, level, viewpoint, windows.get(queue[step]) ?? WHOLE);
          const before = windows.get(portal.to);
          const grown = seen?.map((edge, at) => (at < 2 ? Math.min : Math.max)(edge, before?.[at] ?? edge));
          if (!grown?.some((edge, at) => edge !== before?.[at])) continue;
          windows.set(portal.to, grown);
          queue.push(portal.to);
        }
      }
    }
    // From outdoors, a level with no way in is shown whole, as a model would be.
    for (const { rooms } of windows.has(0) ? this.#levels : []) {
      if (rooms.get(0)?.portals.length) continue;
      for (const [id, room] of rooms) if (!room.isHidden) windows.set(id, WHOLE);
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

  /** Whether a room is part of the world just now, and so casts shadows. @param {number} id */
  exists(id) {
    return this.#windows.has(id) || !this.#room(id)?.isHidden;
  }

  /** The part of the screen in which what stands in a room may show, if any. @param {number} id */
  window(id) {
    const [window, room] = [this.#windows.get(id), this.#room(id)];
    if (!room) return id !== 0 || this.#levels.length === 0 ? WHOLE : window;
    if (room.overlaps.some((other) => this.#windows.has(other))) return window;
    // What stands in a room next to one that is seen may reach through the portal.
    return window || (!room.isHidden && room.portals.some(({ to }) => this.#windows.has(to))) ? WHOLE : undefined;
  }
}

/**
 * The part of `window` in which the far side of a portal shows.
 * @type {(portal: wire.Portal, level: Level, viewpoint: import("./viewpoint.js").Viewpoint, window: Window) => Window | null}
 */
function through({ normal, bounds }, level, viewpoint, window) {
  if (distanceTo(bounds, level.eye) < THRESHOLD) return window;
  if (dot(normal, subtract(level.eye, bounds.min)) <= 0) return null;
  const facing = normal.findIndex((part) => Math.abs(part) > 0.5);
  const [first, second] = [1, 2].map((next) =>
    subtract(bounds.max, bounds.min).map((size, axis) => (axis === (facing + next) % 3 ? size : 0)),
  );
  const corners = [bounds.min, add(bounds.min, first), bounds.max, add(bounds.min, second)];
  const points = corners.map((corner) => viewpoint.project(fromEye(level, corner)));
  // What lies behind the eye is cut off first.
  const ahead = points.flatMap((point, at) => {
    const [next, least] = [points[(at + 1) % 4], 1e-4];
    const crossing =
      point[2] > least !== next[2] > least ? [mix(point, next, (least - point[2]) / (next[2] - point[2]))] : [];
    return point[2] > least ? [point, ...crossing] : crossing;
  });
  const [xs, ys] = [0, 1].map((axis) => ahead.map((point) => point[axis] / point[2]));
  const edges = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  const seen = edges.map((edge, at) => (at < 2 ? Math.max : Math.min)(edge, window[at]));
  return seen[0] < seen[2] && seen[1] < seen[3] ? seen : null;
}
