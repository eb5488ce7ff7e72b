// The frame that packets and blobs share, as docs/protocol.md gives it.

/** @typedef {{kind: number, count: number, stride: number, bytes: Uint8Array}} Section */
/** @typedef {bigint[]} Cell */

const MAGIC = 0x46524146;
const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));
const UTF8 = new TextDecoder();

/** @type {(bytes: Uint8Array) => string} */
export const hexOf = (bytes) => bytes.reduce((text, byte) => text + HEX[byte], "");

/** Reads the fields of one record by their offsets. */
export class Fields {
  /** Where the record starts. */
  base = 0;
  #bytes;
  #view;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** @param {number} at */
  u8 = (at) => this.#view.getUint8(this.base + at);
  /** @param {number} at */
  u16 = (at) => this.#view.getUint16(this.base + at, true);
  /** @param {number} at */
  u32 = (at) => this.#view.getUint32(this.base + at, true);
  /** @param {number} at */
  u64 = (at) => this.#view.getBigUint64(this.base + at, true);
  /** @param {number} at */
  f32 = (at) => this.#view.getFloat32(this.base + at, true);
  /** @param {number} at */
  f64 = (at) => this.#view.getFloat64(this.base + at, true);
  /** @param {number} at */
  f32s = (at, count = 3) => repeat(count, (index) => this.f32(at + 4 * index));
  /** @param {number} at */
  f64s = (at, count = 3) => repeat(count, (index) => this.f64(at + 8 * index));
  /** @param {number} at */
  box = (at) => ({ min: this.f32s(at), max: this.f32s(at + 12) });
  /** @type {(at: number) => Cell} */
  cell = (at) => repeat(3, (axis) => this.#view.getBigInt64(this.base + at + 8 * axis, true));

  /** A blob's name, or "" for none. @param {number} at */
  blob(at) {
    const bytes = this.#bytes.subarray(this.base + at, this.base + at + 32);
    return bytes.some(Boolean) ? hexOf(bytes) : "";
  }

  /** @param {number} at @param {number} size */
  text(at, size) {
    return UTF8.decode(this.#bytes.subarray(this.base + at, this.base + at + size)).split("\0", 1)[0];
  }
}

/** @template T @param {number} count @param {(index: number) => T} make */
function repeat(count, make) {
  const items = [];
  for (let index = 0; index < count; index++) items.push(make(index));
  return items;
}

/**
 * @template T
 * @typedef {{kind: number, size: number, read: (fields: Fields) => T}} Layout
 */

export class Container {
  #sections;

  /** @param {Section[]} sections */
  constructor(sections) {
    this.#sections = sections;
  }

  /** @param {Uint8Array} bytes */
  static parse(bytes) {
    const fields = new Fields(bytes);
    if (fields.u32(0) !== MAGIC || fields.u16(4) !== 1) throw new Error("it isn't a blob of format 1");
    const sections = repeat(fields.u32(12), (index) => {
      fields.base = 24 + 24 * index;
      const [kind, count, stride, offset] = [fields.u32(0), fields.u32(8), fields.u32(12), Number(fields.u64(16))];
      if (offset + count * stride > bytes.length) throw new Error("a section runs past the end");
      return { kind, count, stride, bytes: bytes.subarray(offset, offset + count * stride) };
    });
    return new Container(sections);
  }

  /** @param {number} kind @param {number} size */
  #section(kind, size) {
    const section = this.#sections.find((section) => section.kind === kind);
    if (section && section.stride < size) throw new Error(`section ${kind} is narrower than its record`);
    return section ?? { kind, count: 0, stride: size, bytes: new Uint8Array() };
  }

  /** @template T @param {Layout<T>} layout */
  records({ kind, size, read }) {
    const { count, stride, bytes } = this.#section(kind, size);
    const fields = new Fields(bytes);
    return repeat(count, (index) => {
      fields.base = index * stride;
      return read(fields);
    });
  }

  /** The record of a section that must be there. @template T @param {Layout<T>} layout */
  required(layout) {
    const [record] = this.records(layout);
    if (record === undefined) throw new Error(`section ${layout.kind} is missing`);
    return record;
  }

  /** A section's records end to end, as a GPU takes them. @param {number} kind @param {number} size */
  packed(kind, size) {
    const { count, stride, bytes } = this.#section(kind, size);
    return stride === size
      ? bytes
      : new Uint8Array(count * size).map((_, at) => bytes[Math.floor(at / size) * stride + (at % size)]);
  }
}
