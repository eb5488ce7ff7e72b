// Decodes delta-compressed packets. docs/network.md describes the encoding.

import { Container } from "../wire/container.js";
import { INSTANCE } from "../wire/records.js";

const MAX_WORDS = 16 << 20;

/**
 * @typedef {object} TableShape The shape of a table, without its words.
 * @property {number} kind
 * @property {number} scope
 * @property {number} stride
 * @property {Uint32Array} sources For each row, 1 more than its index in the last table, or 0 if it is new.
 */

/** @typedef {TableShape & {words: Int32Array, changes: Int32Array}} Table */

/** @type {(shape: {kind: number, stride: number}) => boolean} */
const hasPoses = ({ kind, stride }) => kind === INSTANCE.kind && stride >= INSTANCE.size;

/** @type {(shape: {kind: number, stride: number}) => number} */
const widthOf = (shape) => Math.ceil(shape.stride / 4) + Number(hasPoses(shape));

class VarintReader {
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

  residual() {
    if (this.#zeroes > 0) {
      this.#zeroes--;
      return 0;
    }
    const zigzag = this.number();
    if (zigzag === 0) this.#zeroes = this.number();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }
}

/** Decodes the packets of one connection, each relative to the one before. */
export class Decoder {
  /** @type {Table[]} */
  #tables = [];

  /** @param {Uint8Array} delta */
  decode(delta) {
    const input = new VarintReader(delta);
    const [ahead, behind, isRearranged] = [input.number(), input.number(), input.number()];
    const shapes = isRearranged ? readShapes(input) : this.#tables.map((table) => this.#unchanged(table));
    this.#tables = shapes.map((tableShape) => this.#advance(tableShape, ahead, behind, input));
    return new Container(this.#tables.map(sectionOf));
  }

  /** @param {TableShape} tableShape */
  #last({ kind, scope, stride }) {
    return this.#tables.find((table) => table.kind === kind && table.scope === scope && table.stride === stride);
  }

  /** @param {TableShape} tableShape */
  #unchanged(tableShape) {
    const known = this.#last(tableShape)?.sources.length ?? 0;
    return { ...tableShape, sources: tableShape.sources.map((_, row) => (row < known ? row + 1 : 0)) };
  }

  /** @type {(tableShape: TableShape, ahead: number, behind: number, input: VarintReader) => Table} */
  #advance(tableShape, ahead, behind, input) {
    const [{ sources }, last, width] = [tableShape, this.#last(tableShape), widthOf(tableShape)];
    const [words, changes] = [new Int32Array(sources.length * width), new Int32Array(sources.length * width)];
    for (let column = 0; column < width; column++) {
      for (let row = 0, at = column; row < sources.length; row++, at += width) {
        if (last && sources[row] > 0) {
          const from = (sources[row] - 1) * width + column;
          words[at] = last.words[from] + Math.trunc((last.changes[from] * ahead) / behind) + input.residual();
          changes[at] = words[at] - last.words[from];
        } else {
          words[at] = (row > 0 ? words[at - width] : 0) + input.residual();
        }
      }
    }
    return { ...tableShape, words, changes };
  }
}

/** @type {(input: VarintReader) => TableShape[]} */
function readShapes(input) {
  // The format's minor version comes first, and isn't needed.
  input.number();
  let wordsLeft = MAX_WORDS;
  return Array.from({ length: input.number() }, () => {
    const [kind, scope, stride, rows] = [input.number(), input.number(), input.number(), input.number()];
    wordsLeft -= rows * widthOf({ kind, stride });
    if (wordsLeft < 0 || stride === 0) throw new Error("a packet is over the limit");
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
