import { LRUCache } from "lru-cache";
import type { Db } from "@/lib/db/client";

const SHORTEST_MS = 1000;
const LONGEST_MS = 5000;
/** A slow read is kept for longer, so that repeating it takes a small part of the time. */
const KEPT_TIMES_ITS_COST = 30;
const MOST_KEPT = 200;

interface Reading {
  value: Promise<unknown>;
  /** By the database's clock. */
  at: Date;
}

const caches = new WeakMap<Db, LRUCache<string, Reading>>();

/**
 * One poll's way to what all the polls of a queue need alike. Anyone with a link can poll, so
 * however many do, each such thing is read about once a second.
 */
export class SharedReads {
  /** When the oldest of what it has given out was read. */
  oldest: Date;

  /** With `isShared` false, all is read afresh, as it must be inside a transaction. */
  constructor(
    readonly db: Db,
    readonly now: Date,
    private readonly isShared: boolean,
  ) {
    this.oldest = now;
  }

  /** What `read` gave for `key` a moment ago, but not before `since`. */
  get<Value>(
    read: (db: Db, key: string) => Promise<Value>,
    name: string,
    key: string,
    since?: Date,
  ) {
    if (!this.isShared) {
      return read(this.db, key);
    }
    const cache =
      caches.get(this.db) ??
      new LRUCache<string, Reading>({ max: MOST_KEPT, ttl: SHORTEST_MS, ttlAutopurge: true });
    caches.set(this.db, cache);
    const id = `${name} ${key}`;
    const last = cache.get(id);
    if (last && !(since && last.at < since)) {
      this.oldest = last.at < this.oldest ? last.at : this.oldest;
      return last.value as Promise<Value>;
    }

    // It has no end while it is under way, so slow reads never pile up.
    const began = performance.now();
    const reading = { value: read(this.db, key), at: this.now };
    cache.set(id, reading, { ttl: 0 });
    reading.value.then(
      () => {
        const earned = Math.round(KEPT_TIMES_ITS_COST * (performance.now() - began));
        const ttl = Math.min(LONGEST_MS, Math.max(SHORTEST_MS, earned));
        return cache.peek(id) === reading && cache.set(id, reading, { ttl });
      },
      () => cache.delete(id),
    );
    return reading.value;
  }
}
