// Blobs: asked for when first needed, built once, and let go when long unused.

import { Container } from "../wire/container.js";

/** Blobs that are asked for at once. */
const MAX_ASKED = 256;
/** Milliseconds for which what is unused is kept. */
const RETENTION = 30_000;
/** Milliseconds before asking again for a blob that the gateway lacked. */
const RETRY = 1000;

/**
 * Makes something of a blob, or gives `undefined` while another blob that it needs is yet to come. `need` is as
 * `Library.get`, and also keeps that blob for as long as this one.
 * @template T
 * @typedef {(blob: Container, need: Library["get"]) => (T & {dispose?: () => void}) | undefined} Builder
 */

/** @typedef {{value: {dispose?: () => void} | null, builder: unknown, needs: string[], used: number}} Entry */

export class Library {
  /** Rises with each blob that comes. */
  arrivals = 0;
  /** @type {Map<string, Entry>} */
  #built = new Map();
  /** Those that have come and aren't built yet, the least recently used first. @type {Map<string, {bytes: Uint8Array | null, used: number}>} */
  #arrived = new Map();
  /** @type {Set<string>} */
  #asked = new Set();
  /** @type {Set<string>} */
  #wanted = new Set();
  #now = 0;
  #swept = 0;
  #isInUse = false;

  get isLoading() {
    return this.#asked.size > 0;
  }

  /** @param {string} id @param {Uint8Array | null} bytes */
  take(id, bytes) {
    this.#asked.delete(id);
    this.arrivals++;
    const now = performance.now();
    // This goes on in a hidden tab, where no frame is drawn.
    for (const [old, { used }] of this.#arrived) {
      if (now - used < RETENTION) break;
      this.#arrived.delete(old);
    }
    if (!this.#built.has(id)) this.#arrived.set(id, { bytes, used: now });
  }

  /** Forgets what was asked over a connection that has ended. */
  hangUp() {
    this.#asked.clear();
  }

  /**
   * Gives `undefined` while it is yet to come, and `null` if there is none or it is damaged.
   * @template T @param {string} id @param {Builder<T>} builder
   * @returns {T | null | undefined}
   */
  get(id, builder) {
    if (!id) return null;
    const entry = this.#built.get(id) ?? this.#build(id, builder);
    if (!entry) return undefined;
    entry.used = this.#now;
    this.#isInUse = true;
    return entry.builder === builder ? /** @type {T | null} */ (entry.value) : null;
  }

  /** @template T @param {string} id @param {Builder<T>} builder */
  #build(id, builder) {
    const arrived = this.#arrived.get(id);
    if (!arrived?.bytes) {
      if (!arrived || this.#now - arrived.used > RETRY) this.#wanted.add(id);
      return undefined;
    }
    // It goes to the back of the line.
    this.#arrived.delete(id);
    this.#arrived.set(id, { ...arrived, used: this.#now });
    /** @type {Entry} */
    const entry = { value: null, builder, needs: [], used: this.#now };
    try {
      const value = builder(Container.parse(arrived.bytes), (other, itsBuilder) => {
        entry.needs.push(other);
        return this.get(other, itsBuilder);
      });
      if (value === undefined) return undefined;
      entry.value = value;
    } catch (error) {
      console.warn(`blob ${id} is left out: ${error}`);
    }
    this.#arrived.delete(id);
    this.#built.set(id, entry);
    return entry;
  }

  /** Ends a frame, and gives the blobs to ask for. @param {number} now In milliseconds. */
  settle(now) {
    const wants = [...this.#wanted].filter((id) => !this.#asked.has(id)).slice(0, MAX_ASKED - this.#asked.size);
    wants.forEach((id) => this.#asked.add(id));
    this.#wanted.clear();
    // A picture that stands still uses no blob, and must not lose them for that.
    if (this.#isInUse && this.#now - this.#swept > RETENTION / 4) this.#sweep();
    this.#isInUse = false;
    this.#now = now;
    return wants;
  }

  #sweep() {
    this.#swept = this.#now;
    const isRecent = (/** @type {{used: number}} */ entry) => this.#now - entry.used < RETENTION;
    const kept = new Set([...this.#built].filter(([, entry]) => isRecent(entry)).map(([id]) => id));
    // A set that grows while it is walked visits what is added.
    for (const id of kept) this.#built.get(id)?.needs.forEach((need) => kept.add(need));
    for (const [id, entry] of this.#built) {
      if (!kept.has(id) && this.#built.delete(id)) entry.value?.dispose?.();
    }
  }
}
