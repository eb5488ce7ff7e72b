// Parses containers, the format that packets and blobs share. docs/protocol.md describes it.

import { HEADER, SECTION_ENTRY } from "./records.js";

/** @typedef {{kind: number, count: number, stride: number, bytes: Uint8Array}} Section */
/** @typedef {bigint[]} Cell */

const BLOB_ID_BYTES = 32;
const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));
const UTF8 = new TextDecoder();

/** @type {(bytes: Uint8Array) => string} */
export const hexOf = (bytes) => bytes.reduce((text, byte) => text + HEX[byte], "");

/** Reads the fields of one record by their offsets. */
export class Fields {
  /** The offset of the current record. */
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
  i64 = (at) => this.#view.getBigInt64(this.base + at, true);
  /** @param {number} at */
  f32 = (at) => this.#view.getFloat32(this.base + at, true);
  /** @param {number} at */
  f64 = (at) => this.#view.getFloat64(this.base + at, true);

  u8s = arrayReader(this.u8, 1);
  u16s = arrayReader(this.u16, 2);
  u32s = arrayReader(this.u32, 4);
  u64s = arrayReader(this.u64, 8);
  i64s = arrayReader(this.i64, 8);
  f32s = arrayReader(this.f32, 4);
  f64s = arrayReader(this.f64, 8);

  /** @param {number} at @param {number} size */
  bytes = (at, size) => this.#bytes.subarray(this.base + at, this.base + at + size);
  /** @param {number} at @param {number} size */
  text = (at, size) => UTF8.decode(this.bytes(at, size)).split("\0", 1)[0];

  /** Returns a blob's id in hexadecimal, or "" for none. @param {number} at */
  blob = (at) => {
    const bytes = this.bytes(at, BLOB_ID_BYTES);
    return bytes.some(Boolean) ? hexOf(bytes) : "";
  };
  blobs = arrayReader(this.blob, BLOB_ID_BYTES);
}

/**
 * Turns a reader of one value of `size` bytes into a reader of an array.
 * @template T @param {(at: number) => T} read @param {number} size
 * @returns {(at: number, count: number) => T[]}
 */
function arrayReader(read, size) {
  return (at, count) => repeat(count, (index) => read(at + size * index));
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
    const { magic, major, sectionCount } = HEADER.read(fields);
    if (magic !== "FARF" || major !== 1) throw new Error("it isn't a blob of format 1");
    const sections = repeat(sectionCount, (index) => {
      fields.base = HEADER.size + SECTION_ENTRY.size * index;
      const entry = SECTION_ENTRY.read(fields);
      const [{ kind, count, stride }, offset] = [entry, Number(entry.offset)];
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

  /** Returns the first record of a mandatory section. @template T @param {Layout<T>} layout */
  required(layout) {
    const [record] = this.records(layout);
    if (record === undefined) throw new Error(`section ${layout.kind} is missing`);
    return record;
  }

  /** Returns a section's records tightly packed, for upload to the GPU. @param {Layout<unknown>} layout */
  packed({ kind, size }) {
    const { count, stride, bytes } = this.#section(kind, size);
    return stride === size
      ? bytes
      : new Uint8Array(count * size).map((_, at) => bytes[Math.floor(at / size) * stride + (at % size)]);
  }
}
