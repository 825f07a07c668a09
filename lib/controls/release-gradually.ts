import { HOUR, MINUTE } from "@/lib/core/time";
import type { Db } from "@/lib/db/client";
import { joinTransaction } from "@/lib/engine/client/session";
import { holdLonger } from "@/lib/engine/hold-longer";
import { freeBatch, freeOldest, passOn, RELEASE_BATCH } from "@/lib/engine/release-deferred";
import { readStamps } from "@/lib/engine/shed-stamps";
import { roomToRelease } from "@/lib/ladder/admission";
import { readAdmissions } from "@/lib/ladder/read-admissions";
import { type Limits, readLimits } from "@/lib/limits/limits";
import { readReleaseRate, releasePace } from "./release-pace";

/** Tasks are moved off a stamp this long before it comes, and a second earlier for each batch. */
const NOTICE_SECONDS = 5;

/**
 * Frees what ended sheds hold in `queues`, as far as the release rate and admission limits allow
 * just now. Returns true if there is more to do at once.
 */
export async function releaseGradually(transaction: Db, queues: string[]): Promise<boolean> {
  // One lock for all queues, as those of a class share the room under its admission limit.
  await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('spillway.release'))`;
  const limits = await readLimits(joinTransaction(transaction));
  const perMinute = await readReleaseRate(transaction);
  let more = false;
  for (const queue of queues) {
    more = (await releaseFrom(transaction, queue, limits, perMinute)) || more;
  }
  return more;
}

async function releaseFrom(db: Db, queue: string, limits: Limits, perMinute: number) {
  const { stamps, deferred, isShed } = await readStamps(db, queue);
  const ended = stamps.filter(({ hasEnded }) => hasEnded);
  if (isShed && (await passOn(db, queue, ended)) === RELEASE_BATCH) {
    return true;
  }

  // Workers can take these already, so there is nothing to pace: the ledger has only to be told.
  const lapsed = ended.filter(({ secondsLeft }) => secondsLeft <= 0);
  if ((await freeBatch(db, [queue], lapsed)) === RELEASE_BATCH) {
    return true;
  }

  const last = await db.release.findUnique({ where: { queue } });
  const pace = releasePace(perMinute, last?.usedUntil ?? 0, limits.now);
  const room = roomToRelease(await readAdmissions(joinTransaction(db), limits, queue));
  const freed = await freeOldest(db, queue, ended, Math.min(pace.allowed, room));
  if (freed > 0) {
    const usedUntil = pace.usedUntilAfter(freed);
    await db.release.upsert({
      where: { queue },
      create: { queue, usedUntil },
      update: { usedUntil },
    });
  }

  let more = freed === RELEASE_BATCH;
  if (deferred > Math.min(pace.burst, room)) {
    const notice = NOTICE_SECONDS + deferred / RELEASE_BATCH;
    // Should Spillway stop, the tasks start by themselves about when the release would have ended.
    const seconds = 4 * notice + Math.min(HOUR, (deferred * MINUTE) / perMinute);
    for (const stamp of stamps.filter(
      ({ secondsLeft }) => secondsLeft > 0 && secondsLeft <= notice,
    )) {
      more = (await holdLonger(db, queue, stamp, seconds)) === RELEASE_BATCH || more;
    }
  }
  return more;
}
