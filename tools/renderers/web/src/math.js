// Vectors, quaternions (x, y, z, w) and boxes, as plain arrays of f64.

/** @typedef {number[]} Vec3 */
/** @typedef {number[]} Quat */
/** @typedef {{min: Vec3, max: Vec3}} Box */

export const ZERO = [0, 0, 0];
export const RIGHT = [1, 0, 0];
export const UP = [0, 1, 0];
export const FORWARD = [0, 0, -1];
export const IDENTITY = [0, 0, 0, 1];

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const subtract = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];

/** @type {(a: Vec3, factor: number) => Vec3} */
export const scale = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];

/** @type {(a: Vec3, b: Vec3) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vec3) => number} */
export const length = (a) => Math.sqrt(dot(a, a));

/** @type {(a: Vec3, b: Vec3, fraction: number) => Vec3} */
export const lerp = (a, b, fraction) => add(a, scale(subtract(b, a), fraction));

/**
 * Normalises a vector or quaternion, or returns `otherwise` if it has no direction.
 * @type {(a: number[], otherwise: number[]) => number[]}
 */
export function normalize(a, otherwise) {
  const size = Math.hypot(...a);
  return size > 0 && size < Infinity ? a.map((part) => part / size) : otherwise;
}

/** @type {(q: Quat) => Quat} */
export const inverse = (q) => [-q[0], -q[1], -q[2], q[3]];

/** @type {(q: Quat, v: Vec3) => Vec3} */
export function rotate(q, v) {
  const twice = scale(cross(q, v), 2);
  return add(add(v, scale(twice, q[3])), cross(q, twice));
}

/**
 * Multiplies quaternions: the result applies `b` and then `a`.
 * @type {(a: Quat, b: Quat) => Quat}
 */
export const compose = (a, b) => [...add(add(scale(b, a[3]), scale(a, b[3])), cross(a, b)), a[3] * b[3] - dot(a, b)];

/** @type {(axis: Vec3, radians: number) => Quat} */
export const fromAxisAngle = (axis, radians) => [...scale(axis, Math.sin(radians / 2)), Math.cos(radians / 2)];

/**
 * Returns the shortest rotation from one unit vector to another.
 * @type {(from: Vec3, to: Vec3) => Quat}
 */
export const rotationBetween = (from, to) => normalize([...cross(from, to), 1 + dot(from, to)], IDENTITY);

/**
 * Interpolates between two rotations along the shorter arc.
 * @type {(a: Quat, b: Quat, fraction: number) => Quat}
 */
export function slerp(a, b, fraction) {
  const cosine = dot(a, b) + a[3] * b[3];
  const angle = Math.acos(Math.min(Math.abs(cosine), 1));
  const [from, to] = [1 - fraction, fraction].map((share) => (angle > 1e-4 ? Math.sin(share * angle) : share));
  const blend = a.map((part, at) => part * from + b[at] * (cosine < 0 ? -to : to));
  return normalize(blend, b);
}

/** @type {(box: Box, point: Vec3) => number} */
export const distanceTo = (box, point) =>
  length(point.map((part, axis) => Math.max(box.min[axis] - part, part - box.max[axis], 0)));

/** @type {(box: Box) => Vec3} */
export const centreOf = (box) => lerp(box.min, box.max, 0.5);

/** @type {(box: Box) => number} */
export const diagonalOf = (box) => length(subtract(box.max, box.min));
