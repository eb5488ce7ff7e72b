// The ticks that have come, and the moment between two of them to draw.

import { clamp } from "../math.js";
import * as wire from "../wire/records.js";
import { Spaces } from "./spaces.js";

/** Packets that are kept, and that the lag is judged from. */
const KEPT = 32;
/** The most that the picture trails the newest packet, unless packets are further apart than this. */
const MAX_LAG_SECONDS = 0.25;
/** The time over which the clock closes on where it should be. */
const STEER_SECONDS = 0.5;
/** Beyond this warp a space may go far round its orbit between two ticks, so it is not blended. */
const MAX_BLENDED_WARP = 50;

/** One packet. Its instances are read only if it is drawn. */
export class Tick {
  /** @type {wire.Instance[] | undefined} */
  #instances;
  /** @type {Map<bigint, {instance: wire.Instance, group: wire.Group}> | undefined} */
  #byId;

  /** @param {import("../wire/container.js").Container} packet @param {number} arrived In seconds. */
  constructor(packet, arrived) {
    this.packet = packet;
    this.arrived = arrived;
    this.info = packet.required(wire.PACKET_INFO);
    this.spaces = new Spaces(packet.records(wire.SPACE), this.info.cellWidth);
    this.cameras = packet.records(wire.CAMERA);
    this.groups = packet.records(wire.GROUP);
    this.lights = packet.records(wire.LIGHT);
  }

  get isPaused() {
    return (this.info.flags & wire.PAUSED) !== 0n;
  }

  /** @param {wire.Group} group */
  instancesOf({ first, count }) {
    return (this.#instances ??= this.packet.records(wire.INSTANCE)).slice(first, first + count);
  }

  /** @param {bigint} id */
  find(id) {
    if (!this.#byId) {
      this.#byId = new Map();
      for (const group of this.groups) {
        for (const instance of this.instancesOf(group)) this.#byId.set(instance.id, { instance, group });
      }
    }
    return id === 0n ? undefined : this.#byId.get(id);
  }

  /** A player's camera, or else everyone's. @param {bigint} player */
  camera(player) {
    return this.cameras.find((camera) => camera.player === player) ?? this.cameras.find((camera) => !camera.player);
  }
}

/** What exists is what the later tick has. */
export class Moment {
  /** @param {Tick} earlier @param {Tick} tick @param {number} fraction */
  constructor(earlier, tick, fraction) {
    this.earlier = earlier;
    this.tick = tick;
    const passed = (tick.spaces.get(0)?.clock ?? 0) - (earlier.spaces.get(0)?.clock ?? 0);
    const isWarped = passed > MAX_BLENDED_WARP * (tick.info.tick - earlier.info.tick) * tick.info.tickSeconds;
    this.fraction = isWarped ? 1 : fraction;
    this.spaces = this.fraction === 1 ? tick.spaces : earlier.spaces.toward(tick.spaces, fraction);
  }

  /** An instance, measured from its group's corner. @param {wire.Instance} instance @param {wire.Group} group */
  pose(instance, { site }) {
    const was = this.fraction === 1 ? undefined : this.earlier.find(instance.id);
    if (!was || was.instance.discontinuity !== instance.discontinuity) return instance;
    const from = { cell: was.group.site.cell, offset: was.instance.offset, rotation: was.instance.rotation };
    const to = { cell: site.cell, offset: instance.offset, rotation: instance.rotation };
    const { offset, rotation } = this.earlier.spaces.blend(from, was.group.site.space, to, site.space, this.fraction);
    return { ...instance, offset, rotation };
  }

  /** @param {bigint} player */
  camera(player) {
    const [was, camera] = [this.earlier.camera(player), this.tick.camera(player)];
    if (!camera?.isDriven || !was || was.player !== camera.player || was.discontinuity !== camera.discontinuity)
      return camera;
    return { ...camera, ...this.earlier.spaces.blend(was, was.space, camera, camera.space, this.fraction) };
  }
}

export class Playback {
  /** @type {Tick[]} */
  #ticks = [];
  /** The tick that was last shown, with its fraction, and when. */
  #shown = { tick: 0, at: 0 };
  #isCut = false;

  /** Has the next packet blend with none before it. */
  cut() {
    this.#isCut = true;
  }

  /** @param {Tick} tick */
  take(tick) {
    const last = this.#ticks.at(-1)?.info;
    const goesOn = last && last.timeline === tick.info.timeline && last.tick <= tick.info.tick && !this.#isCut;
    if (!goesOn || last.cellWidth !== tick.info.cellWidth) {
      this.#ticks = [];
      this.#shown = { tick: tick.info.tick, at: tick.arrived };
      this.#isCut = false;
    } else if (last.tick === tick.info.tick) this.#ticks.pop();
    this.#ticks = [...this.#ticks.slice(1 - KEPT), tick];
  }

  /** @param {number} now In seconds. */
  moment(now) {
    const [ticks, first, newest] = [this.#ticks, this.#ticks[0], this.#ticks.at(-1)];
    if (!newest) return null;
    const span = newest.arrived - first.arrived;
    const measured = span > 0 ? (newest.info.tick - first.info.tick) / span : 0;
    const rate = newest.info.speed / newest.info.tickSeconds || measured;

    // The clock keeps to the latest line that none of the recent packets was late for.
    const lines = ticks.slice(1).map((tick, at) => ticks[at].info.tick + (now - tick.arrived) * rate);
    const earliest = Math.min(newest.info.tick - MAX_LAG_SECONDS * rate, ticks.at(-2)?.info.tick ?? Infinity);
    const elapsed = Math.max(now - this.#shown.at, 0);
    const unsteered = this.#shown.tick + elapsed * rate;
    const line = clamp(Math.min(...lines), earliest, newest.info.tick);
    const steered = unsteered + (line - unsteered) * Math.min(elapsed / STEER_SECONDS, 1);
    const least = newest.isPaused ? newest.info.tick : Math.max(this.#shown.tick, earliest, first.info.tick);
    const shown = clamp(steered, least, newest.info.tick);
    this.#shown = { tick: shown, at: now };

    const at = ticks.findIndex((tick) => tick.info.tick >= shown);
    const [earlier, later] = [ticks[at - 1] ?? ticks[at], ticks[at]];
    const gap = later.info.tick - earlier.info.tick;
    return new Moment(earlier, later, gap > 0 ? (shown - earlier.info.tick) / gap : 1);
  }
}
