// Who moves the camera: the world, the user, or an entity that the user has picked.

import {
  AHEAD,
  RIGHT,
  UNTURNED,
  ZERO,
  about,
  add,
  arc,
  clamp,
  compose,
  dot,
  length,
  rotate,
  scale,
  unit,
} from "../math.js";
import { FIRST_CELL } from "../scene/spaces.js";

/** @typedef {import("../scene/viewpoint.js").Eye} Eye */
/** @typedef {import("../scene/playback.js").Moment} Moment */
/** @typedef {import("./input.js").Input} Input */

/** The slowest and fastest flight, in metres a second. */
const SPEEDS = [1e-3, 1e12];
/** What one notch of the wheel multiplies a speed or a distance by. */
const NOTCH = 1.3;
const HURRY = 5;
/** The seconds in which flight starts out covering the camera's focus. */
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

export class Pilot {
  /** @type {"world" | "fly" | "entity"} */
  mode = "world";
  /** @type {Eye} */
  eye = { space: 0, room: 0, cell: FIRST_CELL, offset: ZERO, rotation: UNTURNED, fov: 1, focus: 10, hides: 0n };
  /** Whether the keys go to the game. */
  isPlaying = false;
  speed = 5;
  /** The entity that it follows, and from how many metres. */
  #target = { id: 0n, distance: 0 };
  #cellWidth = 0;

  goHome() {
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

  /** @param {Moment} moment @param {bigint} player @param {Input} input @param {number} seconds */
  steer(moment, player, input, seconds) {
    const { spaces } = moment;
    if (!spaces.has(this.eye.space) || spaces.cellWidth !== this.#cellWidth) this.goHome();
    this.#cellWidth = spaces.cellWidth;
    const camera = moment.camera(player);
    if (this.mode === "world" && camera) {
      const fov = camera.fov > 1e-6 && camera.fov < 3.1 ? camera.fov : 1;
      this.eye = {
        ...camera,
        rotation: unit(camera.rotation, UNTURNED),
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
    else this.#trail(moment, input);
  }

  /** @param {import("../math.js").Vec3} up @param {Input} input @param {number} seconds */
  #turn(up, input, seconds) {
    const keys = [input.axis("ArrowLeft", "ArrowRight"), input.axis("ArrowUp", "ArrowDown")];
    // A narrow lens turns more slowly, so the picture moves at the same rate.
    const [right, down] = keys.map(
      (key, at) =>
        (key * RADIANS_PER_SECOND * seconds + input.motion[at] * RADIANS_PER_PIXEL) * Math.min(this.eye.fov, 1),
    );
    const pitch = Math.asin(clamp(dot(rotate(this.eye.rotation, AHEAD), up), -1, 1));
    const raised = compose(this.eye.rotation, about(RIGHT, down && clamp(pitch - down, -1.56, 1.56) - pitch));
    this.eye.rotation = unit(compose(about(up, -right), raised), UNTURNED);
  }

  /** @param {import("../scene/spaces.js").Spaces} spaces @param {Input} input @param {number} seconds */
  #move(spaces, input, seconds) {
    const [eye, up] = [this.eye, spaces.up(this.eye)];
    if (input.wheel !== 0) {
      this.speed = clamp(this.speed * NOTCH ** input.wheel, SPEEDS[0], SPEEDS[1]);
      // The near plane and the shadows go with the speed.
      eye.focus = this.speed * SECONDS_TO_FOCUS;
    }
    const rise = Math.min(input.axis("KeyQ", "KeyE") + Number(input.down.has("Space")), 1);
    const wish = add(
      rotate(eye.rotation, [input.axis("KeyA", "KeyD"), 0, input.axis("KeyW", "KeyS")]),
      scale(up, rise),
    );
    if (length(wish) === 0) return;
    const hurry = input.down.has("ShiftLeft") || input.down.has("ShiftRight") ? HURRY : 1;
    Object.assign(eye, spaces.moved(eye, scale(unit(wish, ZERO), this.speed * hurry * seconds)));
    // Over a planet, the horizon stays level.
    eye.rotation = compose(arc(up, spaces.up(eye)), eye.rotation);
  }

  /** One that has come to rest isn't in packets, and the camera waits where it is. @param {Moment} moment @param {Input} input */
  #trail(moment, input) {
    const found = moment.tick.find(this.#target.id);
    if (!found) return;
    const { site, room } = found.group;
    const turn = moment.spaces.relate(this.eye, site)?.rotation ?? UNTURNED;
    const [rotation, distance] = [compose(turn, this.eye.rotation), (this.#target.distance /= NOTCH ** input.wheel)];
    const place = { cell: site.cell, offset: moment.pose(found.instance, found.group).offset };
    const position = moment.spaces.moved(place, rotate(rotation, scale(AHEAD, -distance)));
    this.eye = { ...this.eye, ...position, space: site.space, room, rotation, focus: distance };
  }
}
