// The camera controller. It uses the world's camera, flies freely, or follows an entity that the user has picked.

import {
  FORWARD,
  RIGHT,
  IDENTITY,
  ZERO,
  fromAxisAngle,
  add,
  rotationBetween,
  clamp,
  compose,
  dot,
  length,
  rotate,
  scale,
  normalize,
} from "../math.js";
import { ORIGIN_CELL } from "../scene/spaces.js";

/** @typedef {import("../scene/viewpoint.js").Eye} Eye */
/** @typedef {import("../scene/interpolation.js").InterpolatedTick} InterpolatedTick */
/** @typedef {import("./input.js").Input} Input */

/** The minimum and maximum flying speed, in metres per second. */
const SPEEDS = [1e-3, 1e12];
/** The factor by which one notch of the wheel scales a speed or a distance. */
const WHEEL_FACTOR = 1.3;
const BOOST = 5;
/** The initial flying speed covers the camera's focus distance in this many seconds. */
const SECONDS_TO_FOCUS = 2;
const RADIANS_PER_SECOND = 1.5;
const RADIANS_PER_PIXEL = 0.0025;
const FLYING_KEYS = [
  "KeyW",
  "KeyA",
  "KeyS",
  "KeyD",
  "KeyE",
  "KeyQ",
  "Space",
  "ArrowUp",
  "ArrowDown",
  "ArrowLeft",
  "ArrowRight",
];

export class CameraController {
  /** @type {"world" | "fly" | "entity"} */
  mode = "world";
  /** @type {Eye} */
  eye = { space: 0, room: 0, cell: ORIGIN_CELL, offset: ZERO, rotation: IDENTITY, fov: 1, focus: 10, hides: 0n };
  /** Whether the keys go to the game. */
  isPlaying = false;
  speed = 5;
  /** The followed entity, and the camera's distance from it in metres. */
  #target = { id: 0n, distance: 0 };
  #cellWidth = 0;

  useWorldCamera() {
    this.mode = "world";
  }

  fly() {
    this.speed = clamp(this.eye.focus / SECONDS_TO_FOCUS, SPEEDS[0], SPEEDS[1]);
    this.mode = "fly";
    this.eye = { ...this.eye, hides: 0n };
  }

  /** @param {bigint} id @param {number} distance */
  follow(id, distance) {
    this.fly();
    this.mode = "entity";
    this.#target = { id, distance };
  }

  /** @param {InterpolatedTick} instant @param {bigint} player @param {Input} input @param {number} seconds */
  update(instant, player, input, seconds) {
    const { spaces } = instant;
    if (!spaces.has(this.eye.space) || spaces.cellWidth !== this.#cellWidth) this.useWorldCamera();
    this.#cellWidth = spaces.cellWidth;
    const camera = instant.camera(player);
    if (this.mode === "world" && camera) {
      const fov = camera.fov > 1e-6 && camera.fov < 3.1 ? camera.fov : 1;
      this.eye = {
        ...camera,
        rotation: normalize(camera.rotation, IDENTITY),
        fov,
        focus: clamp(camera.focus || 10, 1e-4, 1e12),
      };
    }
    this.isPlaying = this.mode === "world" && player !== 0n && camera?.player === player && camera.isDriven;
    if (this.isPlaying) return;

    const isMoving = FLYING_KEYS.some((key) => input.down.has(key));
    const isLooking = input.motion.some(Boolean) || input.wheel !== 0;
    if (this.mode === "world" ? isMoving || isLooking : this.mode === "entity" && input.axis("KeyS", "KeyW"))
      this.fly();
    if (this.mode === "world") return;
    this.#turn(spaces.up(this.eye), input, seconds);
    if (this.mode === "fly") this.#move(spaces, input, seconds);
    else this.#followTarget(instant, input);
  }

  /** @param {import("../math.js").Vec3} up @param {Input} input @param {number} seconds */
  #turn(up, input, seconds) {
    const keys = [input.axis("ArrowLeft", "ArrowRight"), input.axis("ArrowUp", "ArrowDown")];
    // A narrow field of view turns more slowly, so the image moves at the same rate.
    const [right, down] = keys.map(
      (key, at) =>
        (key * RADIANS_PER_SECOND * seconds + input.motion[at] * RADIANS_PER_PIXEL) * Math.min(this.eye.fov, 1),
    );
    const pitch = Math.asin(clamp(dot(rotate(this.eye.rotation, FORWARD), up), -1, 1));
    const raised = compose(this.eye.rotation, fromAxisAngle(RIGHT, down && clamp(pitch - down, -1.56, 1.56) - pitch));
    this.eye.rotation = normalize(compose(fromAxisAngle(up, -right), raised), IDENTITY);
  }

  /** @param {import("../scene/spaces.js").Spaces} spaces @param {Input} input @param {number} seconds */
  #move(spaces, input, seconds) {
    const [eye, up] = [this.eye, spaces.up(this.eye)];
    if (input.wheel !== 0) {
      this.speed = clamp(this.speed * WHEEL_FACTOR ** input.wheel, SPEEDS[0], SPEEDS[1]);
      // The near plane and the shadow cascades scale with the speed.
      eye.focus = this.speed * SECONDS_TO_FOCUS;
    }
    const rise = Math.min(input.axis("KeyQ", "KeyE") + Number(input.down.has("Space")), 1);
    const direction = add(
      rotate(eye.rotation, [input.axis("KeyA", "KeyD"), 0, input.axis("KeyW", "KeyS")]),
      scale(up, rise),
    );
    if (length(direction) === 0) return;
    const boost = input.down.has("ShiftLeft") || input.down.has("ShiftRight") ? BOOST : 1;
    Object.assign(eye, spaces.moved(eye, scale(normalize(direction, ZERO), this.speed * boost * seconds)));
    // Over a planet, the horizon stays level.
    eye.rotation = compose(rotationBetween(up, spaces.up(eye)), eye.rotation);
  }

  /**
   * Follows the target. An entity at rest isn't in packets, so the camera then stays where it is.
   * @param {InterpolatedTick} instant @param {Input} input
   */
  #followTarget(instant, input) {
    const found = instant.tick.find(this.#target.id);
    if (!found) return;
    const { cellRef, room } = found.group;
    const turn = instant.spaces.relate(this.eye, cellRef)?.rotation ?? IDENTITY;
    const [rotation, distance] = [
      compose(turn, this.eye.rotation),
      (this.#target.distance /= WHEEL_FACTOR ** input.wheel),
    ];
    const place = { cell: cellRef.cell, offset: instant.pose(found.instance, found.group).offset };
    const position = instant.spaces.moved(place, rotate(rotation, scale(FORWARD, -distance)));
    this.eye = { ...this.eye, ...position, space: cellRef.space, room, rotation, focus: distance };
  }
}
