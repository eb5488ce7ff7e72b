// Packets, from their differences. docs/network.md describes the coding.

import { Container } from "../wire/container.js";

const INSTANCE = 18;
const MAX_WORDS = 16 << 20;

/**
 * @typedef {object} Plan A table, less its words.
 * @property {number} kind
 * @property {number} scope
 * @property {number} stride
 * @property {Uint32Array} sources For each row, 1 more than its index in the last table, or 0 if it is new.
 */

/** @typedef {Plan & {words: Int32Array, changes: Int32Array}} Table */

/** @type {(shape: {kind: number, stride: number}) => boolean} */
const hasPoses = ({ kind, stride }) => kind === INSTANCE && stride >= 64;

/** @type {(shape: {kind: number, stride: number}) => number} */
const widthOf = (shape) => Math.ceil(shape.stride / 4) + Number(hasPoses(shape));

class Numbers {
  #at = 0;
  #zeroes = 0;
  #bytes;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  number() {
    let number = 0;
    for (let shift = 0; shift < 35 && this.#at < this.#bytes.length; shift += 7) {
      const byte = this.#bytes[this.#at++];
      number |= (byte & 0x7f) << shift;
      if (byte < 0x80) return number >>> 0;
    }
    throw new Error("a packet is damaged");
  }

  surprise() {
    if (this.#zeroes > 0) {
      this.#zeroes--;
      return 0;
    }
    const zigzag = this.number();
    if (zigzag === 0) this.#zeroes = this.number();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }
}

/** Decodes the packets of one connection. */
export class Decoder {
  /** @type {Table[]} */
  #tables = [];

  /** @param {Uint8Array} delta */
  decode(delta) {
    const input = new Numbers(delta);
    const [ahead, behind, isRearranged] = [input.number(), input.number(), input.number()];
    const plans = isRearranged ? readPlans(input) : this.#tables.map((table) => this.#unchanged(table));
    this.#tables = plans.map((plan) => this.#advance(plan, ahead, behind, input));
    return new Container(this.#tables.map(sectionOf));
  }

  /** @param {Plan} plan */
  #last({ kind, scope, stride }) {
    return this.#tables.find((table) => table.kind === kind && table.scope === scope && table.stride === stride);
  }

  /** @param {Plan} plan */
  #unchanged(plan) {
    const known = this.#last(plan)?.sources.length ?? 0;
    return { ...plan, sources: plan.sources.map((_, row) => (row < known ? row + 1 : 0)) };
  }

  /** @type {(plan: Plan, ahead: number, behind: number, input: Numbers) => Table} */
  #advance(plan, ahead, behind, input) {
    const [{ sources }, last, width] = [plan, this.#last(plan), widthOf(plan)];
    const [words, changes] = [new Int32Array(sources.length * width), new Int32Array(sources.length * width)];
    for (let column = 0; column < width; column++) {
      for (let row = 0, at = column; row < sources.length; row++, at += width) {
        if (last && sources[row] > 0) {
          const from = (sources[row] - 1) * width + column;
          words[at] = last.words[from] + Math.trunc((last.changes[from] * ahead) / behind) + input.surprise();
          changes[at] = words[at] - last.words[from];
        } else {
          words[at] = (row > 0 ? words[at - width] : 0) + input.surprise();
        }
      }
    }
    return { ...plan, words, changes };
  }
}

/** @type {(input: Numbers) => Plan[]} */
function readPlans(input) {
  // The format's minor version, which a reader has no need of.
  input.number();
  let room = MAX_WORDS;
  return Array.from({ length: input.number() }, () => {
    const [kind, scope, stride, rows] = [input.number(), input.number(), input.number(), input.number()];
    room -= rows * widthOf({ kind, stride });
    if (room < 0 || stride === 0) throw new Error("a packet is over the limit");
    const sources = new Uint32Array(rows);
    for (let row = 0; row < rows;) {
      const [run, first] = [Math.min(input.number(), rows - row), input.number()];
      for (let step = 0; step < run; step++) sources[row++] = first && first + step;
    }
    return { kind, scope, stride, sources };
  });
}

/** @type {(table: Table) => import("../wire/container.js").Section} */
function sectionOf(table) {
  const width = widthOf(table);
  const words = hasPoses(table) ? table.words.slice() : table.words;
  if (hasPoses(table)) {
    const floats = new Float32Array(words.buffer);
    for (let at = 0; at < words.length; at += width) {
      const bits = words[at + width - 1];
      const [offsetStep, rotationStep] = [2 ** -((bits << 24) >> 24), 2 ** -((bits << 16) >> 24)];
      for (let word = 2; word < 9; word++)
        floats[at + word] = words[at + word] * (word < 5 ? offsetStep : rotationStep);
    }
  }
  return { kind: table.kind, count: table.sources.length, stride: width * 4, bytes: new Uint8Array(words.buffer) };
}
