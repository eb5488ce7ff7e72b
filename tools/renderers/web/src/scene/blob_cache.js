// The blob cache. A blob is requested when first needed, built once, and evicted when long unused.

import { Container } from "../wire/container.js";

/** The most blobs that are requested at once. */
const MAX_REQUESTED = 256;
/** Milliseconds for which an unused blob is kept. */
const RETENTION = 30_000;
/** Milliseconds before a blob that the gateway lacked is requested again. */
const RETRY = 1000;

/**
 * Builds a resource from a blob, or returns `undefined` while a blob that it depends on hasn't arrived. `need` is like
 * `BlobCache.get`, but also keeps the dependency alive for as long as this blob.
 * @template T
 * @typedef {(blob: Container, need: BlobCache["get"]) => (T & {dispose?: () => void}) | undefined} Builder
 */

/** @typedef {{value: {dispose?: () => void} | null, builder: unknown, needs: string[], used: number}} Entry */

export class BlobCache {
  /** The number of blobs that have arrived. */
  arrivals = 0;
  /** @type {Map<string, Entry>} */
  #built = new Map();
  /**
   * The blobs that have arrived and aren't built yet, least recently used first.
   * @type {Map<string, {bytes: Uint8Array | null, used: number}>}
   */
  #arrived = new Map();
  /** @type {Set<string>} */
  #requested = new Set();
  /** @type {Set<string>} */
  #wanted = new Set();
  #now = 0;
  #swept = 0;
  #isInUse = false;

  get isLoading() {
    return this.#requested.size > 0;
  }

  /** @param {string} id @param {Uint8Array | null} bytes */
  take(id, bytes) {
    this.#requested.delete(id);
    this.arrivals++;
    const now = performance.now();
    // Eviction happens here because blobs also arrive in a hidden tab, where no frame is drawn.
    for (const [old, { used }] of this.#arrived) {
      if (now - used < RETENTION) break;
      this.#arrived.delete(old);
    }
    if (!this.#built.has(id)) this.#arrived.set(id, { bytes, used: now });
  }

  /** Forgets the requests that were made over a connection that has ended. */
  forgetRequests() {
    this.#requested.clear();
  }

  /**
   * Returns a blob's resource, `undefined` while it is loading, or `null` if there is none or it is damaged.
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
    // Reinserting it makes it the most recently used.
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

  /** Ends a frame, and returns the blobs to request. @param {number} now In milliseconds. */
  endFrame(now) {
    const wants = [...this.#wanted]
      .filter((id) => !this.#requested.has(id))
      .slice(0, MAX_REQUESTED - this.#requested.size);
    wants.forEach((id) => this.#requested.add(id));
    this.#wanted.clear();
    // Nothing is evicted while frames are skipped, because a skipped frame marks no blob as used.
    if (this.#isInUse && this.#now - this.#swept > RETENTION / 4) this.#sweep();
    this.#isInUse = false;
    this.#now = now;
    return wants;
  }

  #sweep() {
    this.#swept = this.#now;
    const isRecent = (/** @type {{used: number}} */ entry) => this.#now - entry.used < RETENTION;
    const kept = new Set([...this.#built].filter(([, entry]) => isRecent(entry)).map(([id]) => id));
    // Iterating over a set also visits what is added on the way, so this finds all dependencies.
    for (const id of kept) this.#built.get(id)?.needs.forEach((need) => kept.add(need));
    for (const [id, entry] of this.#built) {
      if (!kept.has(id) && this.#built.delete(id)) entry.value?.dispose?.();
    }
  }
}
