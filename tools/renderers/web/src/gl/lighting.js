// Packs a frame's sky, suns, local lights and shadow cascades into the shaders' `Scene` uniform block.

import {
  RIGHT,
  IDENTITY,
  UP,
  ZERO,
  add,
  compose,
  cross,
  dot,
  fromAxisAngle,
  inverse,
  length,
  rotate,
  scale,
  normalize,
} from "../math.js";
import { ORIGIN_CELL, cellRefOf } from "../scene/spaces.js";
import { fromEye } from "../scene/viewpoint.js";
import * as wire from "../wire/records.js";

/** @typedef {import("../math.js").Vec3} Vec3 */
/** @typedef {import("../scene/draw_list.js").Frame} Frame */
/**
 * A shadow cascade: a square that faces the first sun. Its middle is relative to the camera, along `sunAxes`.
 * @typedef {{middle: Vec3, radius: number}} Cascade
 */

export const MAX_SUNS = 2;
export const MAX_LAMPS = 24;
export const CASCADES = 3;
/** A cascade extends this many times its radius towards the sun, and as far away from it. */
export const SHADOW_DEPTH = 8;
/** A point light with at least this range, in metres, is a sun. */
const SUN_RANGE = 1e8;
const [DIRECTIONAL, SPOT] = [0, 2];
const [BACKDROP, FLAT, ROUND] = [0, 1, 2];

/** @param {Frame} frame @param {import("../scene/portal_culling.js").PortalVisibility} rooms @param {number} texels Across a cascade. */
export function lightingOf(frame, rooms, texels) {
  const { instant, viewpoint } = frame;
  const suns = sunsOf(frame).slice(0, MAX_SUNS);
  const lamps = lampsOf(frame, rooms).slice(0, MAX_LAMPS);
  const air = airOf(frame);
  const toSun = suns[0]?.toward ?? UP;
  const across = normalize(cross(UP, toSun), RIGHT);
  const sunAxes = [across, cross(toSun, across), toSun];
  const cascades = cascadesOf(viewpoint, sunAxes, texels);
  const [{ sky, horizon, ground } = { sky: ZERO, horizon: ZERO, ground: ZERO }] = instant.tick.packet.records(
    wire.ENVIRONMENT,
  );
  const stars = instant.tick.packet.records(wire.STARFIELD).at(0)?.brightness ?? 0;
  const root = instant.spaces.relate({ space: 0, cell: ORIGIN_CELL }, viewpoint.eye)?.rotation ?? IDENTITY;

  /** @type {(rows: number[][], count: number) => number[][]} */
  const padded = (rows, count) => Array.from({ length: count }, (_, at) => rows[at] ?? []);
  const rows = [
    ...viewpoint.axes.map((axis, at) => [...axis, viewpoint.tanHalfFov[at] ?? viewpoint.near]),
    [...sky, stars],
    [...horizon, lamps.length],
    [...ground, air.fog],
    [...air.up, air.altitude],
    air.scattering,
    [...air.haze, air.radius],
    air.stretch,
    compose(starsFromRoot(instant.spaces), inverse(root)),
    viewpoint.size,
    ...sunAxes,
    ...cascades.map(({ middle, radius }) => [...middle, radius]),
    ...padded(
      suns.flatMap((sun) => [sun.toward, sun.color]),
      2 * MAX_SUNS,
    ),
    ...padded(
      lamps.flatMap((lamp) => lamp.rows),
      3 * MAX_LAMPS,
    ),
  ];
  const block = new Float32Array(4 * rows.length);
  rows.forEach((row, at) => block.set(row, 4 * at));
  const features = [
    suns.length > 0 && "SUN",
    suns.length > 1 && "SUNS",
    lamps.length > 0 && "LAMPS",
    air.radius > 0 && "AIR",
    air.radius === 0 && air.hasSky && "SKY",
  ];
  return { block, features: features.filter(Boolean).join(" "), sunAxes, cascades: suns.length > 0 ? cascades : [] };
}

/** Returns the root's rotation against the stars. @param {import("../scene/spaces.js").Spaces} spaces */
function starsFromRoot(spaces) {
  const { spin, clock } = spaces.get(0) ?? { spin: ZERO, clock: 0 };
  return fromAxisAngle(normalize(spin, UP), length(spin) * clock);
}

/** Returns the suns, brightest first. @param {Frame} frame */
function sunsOf({ lights, viewpoint }) {
  const suns = lights.flatMap((light) => {
    const corner = light.kind === DIRECTIONAL || light.range >= SUN_RANGE ? viewpoint.corner(light.cellRef) : null;
    if (!corner) return [];
    if (light.kind !== DIRECTIONAL) {
      const apart = fromEye(corner, light.offset);
      return [{ toward: normalize(apart, UP), color: scale(light.color, 1 / Math.max(dot(apart, apart), 1)) }];
    }
    const toward = normalize(rotate(corner.rotation, scale(light.direction, -1)), UP);
    return viewpoint.spaces.contains(light.cellRef.space, viewpoint.eye.space) ? [{ toward, color: light.color }] : [];
  });
  return suns.sort((one, other) => length(other.color) - length(one.color));
}

/**
 * Returns the visible point and spot lights, largest on screen first.
 * @param {Frame} frame @param {import("../scene/portal_culling.js").PortalVisibility} rooms
 */
function lampsOf({ lights, viewpoint }, rooms) {
  const lamps = lights.flatMap(({ kind, cellRef, room, offset, direction, color, range, innerCos, outerCos }) => {
    const corner = kind !== DIRECTIONAL && kind <= SPOT && range < SUN_RANGE ? viewpoint.corner(cellRef) : null;
    if (!corner || !rooms.window(room)) return [];
    const place = fromEye(corner, offset);
    const steepness = kind === SPOT ? 1 / Math.max(innerCos - outerCos, 1e-3) : 0;
    const rows = [
      [...place, 1 / range ** 2],
      [...rotate(corner.rotation, direction), steepness],
      [...color, kind === SPOT ? -outerCos * steepness : 1],
    ];
    return viewpoint.intersectsSphere(place, range) ? [{ rows, remoteness: length(place) / range }] : [];
  });
  return lamps.sort((one, other) => one.remoteness - other.remoteness);
}

/**
 * Returns the atmosphere. A flat one only adds fog, and of the round ones only the largest on screen is drawn.
 * That of a flattened planet is stretched along its axis until it is a sphere.
 * @param {Frame} frame
 */
function airOf({ instant, viewpoint }) {
  const air = {
    up: viewpoint.spaces.up(viewpoint.eye),
    altitude: 0,
    radius: 0,
    stretch: ZERO,
    scattering: [0],
    haze: [0, 0],
    fog: 0,
    hasSky: false,
  };
  const spheroids = instant.tick.packet.records(wire.SPHEROID);
  let largest = 1e-3;
  for (const record of instant.tick.packet.records(wire.ATMOSPHERE)) {
    const { space, shape, level } = record;
    const scattering = [...record.air, record.airHeight];
    const haze = [record.haze, record.hazeHeight];
    const corner = viewpoint.corner(cellRefOf({ space, cell: ORIGIN_CELL }));
    if (!corner) continue;
    const distance = length(corner.eye);
    air.hasSky ||= shape === BACKDROP || shape === FLAT;
    if (shape === FLAT) {
      const height = Math.max(corner.eye[1] - level, 0);
      air.fog = scattering[1] * Math.exp(-height / scattering[3]) + haze[0] * Math.exp(-height / haze[1]) || 0;
    } else if (shape === ROUND && level / distance > largest) {
      largest = level / distance;
      // The atmosphere's base is as high over the poles as over the equator.
      const flattening = spheroids.find((spheroid) => spheroid.space === space)?.flattening ?? 0;
      const shortening = flattening * (instant.spaces.get(space)?.planetRadius ?? 0);
      const gain = shortening > 0 && level > 2 * shortening ? shortening / (level - shortening) : 0;
      const eye = add(corner.eye, scale(UP, corner.eye[1] * gain));
      const up = normalize(rotate(corner.rotation, eye), UP);
      const stretch = rotate(corner.rotation, scale(UP, Math.sqrt(gain)));
      Object.assign(air, { up, altitude: Math.max(length(eye) - level, 1), radius: level, stretch, scattering, haze });
    }
  }
  return air;
}

/** @type {(viewpoint: import("../scene/viewpoint.js").Viewpoint, sunAxes: Vec3[], texels: number) => Cascade[]} */
function cascadesOf({ eye, axes }, sunAxes, texels) {
  // The radius changes in steps, so that shadow edges don't shimmer as the focus drifts.
  const least = 2 ** Math.ceil(Math.log2(eye.focus / 2));
  return Array.from({ length: CASCADES }, (_, at) => {
    const radius = least * 5 ** at;
    const [middle, texel] = [add(eye.offset, scale(axes[2], 0.8 * radius)), (2 * radius) / texels];
    return {
      middle: sunAxes.map((axis) => Math.round(dot(axis, middle) / texel) * texel - dot(axis, eye.offset)),
      radius,
    };
  });
}
