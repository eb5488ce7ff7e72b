// The interpolation buffer: the recent packets, and the instant between two of them to draw.

import { clamp } from "../math.js";
import * as wire from "../wire/records.js";
import { Spaces, located } from "./spaces.js";

/** @typedef {import("./spaces.js").LocatedGroup} LocatedGroup */

/** The number of packets that are kept, and from which the lag is estimated. */
const MAX_TICKS = 32;
/** The most that the frame lags behind the newest packet, unless packets are further apart than this. */
const MAX_LAG_SECONDS = 0.25;
/** The time constant with which the playback clock converges on its target. */
const STEER_SECONDS = 0.5;
/** Above this time warp a space may move far along its orbit between two ticks, so nothing is interpolated. */
const MAX_BLENDED_WARP = 50;
/** A flag of `PacketInfo`. */
const PAUSED = 1n;
/** The mode of a camera that the simulation controls. */
const DRIVEN = 1;

/** One packet. Its instances are decoded only if it is drawn. */
export class Tick {
  /** @type {wire.Instance[] | undefined} */
  #instances;
  /** @type {Map<bigint, {instance: wire.Instance, group: LocatedGroup}> | undefined} */
  #byId;

  /** @param {import("../wire/container.js").Container} packet @param {number} arrived In seconds. */
  constructor(packet, arrived) {
    this.packet = packet;
    this.arrived = arrived;
    const info = packet.required(wire.PACKET_INFO);
    this.info = { ...info, tick: Number(info.tick), cellWidth: 2 ** info.cellSizeLog2 };
    this.spaces = new Spaces(packet.records(wire.SPACE), this.info.cellWidth);
    this.cameras = packet.records(wire.CAMERA).map((camera) => ({ ...camera, isDriven: camera.mode === DRIVEN }));
    this.groups = packet.records(wire.GROUP).map(located);
    this.lights = packet.records(wire.LIGHT).map(located);
  }

  get isPaused() {
    return (this.info.flags & PAUSED) !== 0n;
  }

  /** @param {LocatedGroup} group */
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

  /** Returns a player's camera, or else the one for everyone. @param {bigint} player */
  camera(player) {
    return this.cameras.find((camera) => camera.player === player) ?? this.cameras.find((camera) => !camera.player);
  }
}

/** An instant between two ticks. The later tick decides which entities exist. */
export class InterpolatedTick {
  /** @param {Tick} earlier @param {Tick} tick @param {number} fraction */
  constructor(earlier, tick, fraction) {
    this.earlier = earlier;
    this.tick = tick;
    const passed = (tick.spaces.get(0)?.clock ?? 0) - (earlier.spaces.get(0)?.clock ?? 0);
    const isWarped = passed > MAX_BLENDED_WARP * (tick.info.tick - earlier.info.tick) * tick.info.tickSeconds;
    this.fraction = isWarped ? 1 : fraction;
    this.spaces = this.fraction === 1 ? tick.spaces : earlier.spaces.toward(tick.spaces, fraction);
  }

  /**
   * Returns an instance's interpolated pose, relative to its group's cell.
   * @param {wire.Instance} instance @param {LocatedGroup} group
   */
  pose(instance, { cellRef }) {
    const was = this.fraction === 1 ? undefined : this.earlier.find(instance.id);
    if (!was || was.instance.discontinuity !== instance.discontinuity) return instance;
    const from = { cell: was.group.cellRef.cell, offset: was.instance.offset, rotation: was.instance.rotation };
    const to = { cell: cellRef.cell, offset: instance.offset, rotation: instance.rotation };
    const { offset, rotation } = this.earlier.spaces.blend(
      from,
      was.group.cellRef.space,
      to,
      cellRef.space,
      this.fraction,
    );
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
  /** The fractional tick that was last shown, and when. */
  #shown = { tick: 0, at: 0 };
  #isCut = false;

  /** Prevents interpolation between the next packet and earlier ones. */
  cut() {
    this.#isCut = true;
  }

  /** @param {Tick} tick */
  take(tick) {
    const last = this.#ticks.at(-1)?.info;
    const continues = last && last.timeline === tick.info.timeline && last.tick <= tick.info.tick && !this.#isCut;
    if (!continues || last.cellWidth !== tick.info.cellWidth) {
      this.#ticks = [];
      this.#shown = { tick: tick.info.tick, at: tick.arrived };
      this.#isCut = false;
    } else if (last.tick === tick.info.tick) this.#ticks.pop();
    this.#ticks = [...this.#ticks.slice(1 - MAX_TICKS), tick];
  }

  /** @param {number} now In seconds. */
  instant(now) {
    const [ticks, first, newest] = [this.#ticks, this.#ticks[0], this.#ticks.at(-1)];
    if (!newest) return null;
    const span = newest.arrived - first.arrived;
    const measured = span > 0 ? (newest.info.tick - first.info.tick) / span : 0;
    const rate = newest.info.speed / newest.info.tickSeconds || measured;

    // The target is the most advanced clock for which none of the recent packets would have been late.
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
    return new InterpolatedTick(earlier, later, gap > 0 ? (shown - earlier.info.tick) / gap : 1);
  }
}
