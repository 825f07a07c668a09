import { persist } from "@/lib/db/persist";
import type { Engine } from "@/lib/engine/client/engine";
import { type Lease, takeLeases } from "@/lib/engine/client/lease";
import { runningIn } from "@/lib/engine/client/read-line";
import { queryRow } from "@/lib/engine/client/session";
import type { Destination } from "@/lib/intake/insert-tasks";
import { type Claim, readClaims } from "./claim";
import { turnAwayOverdue } from "./deadlines";

/** Up to `count` tasks that may start now. */
export async function takeClaims(engine: Engine, from: Destination, count: number) {
  const claims: Claim[] = [];
  while (claims.length === 0) {
    const leases = await fetchLeases(engine, from, count);
    if (leases.length === 0) {
      break;
    }
    for (const claim of await persist(() => readClaims(engine, leases, from.policy))) {
      if (claim.isOverdue) {
        await persist(() => turnAwayOverdue(engine, claim));
      } else {
        claims.push(claim);
      }
    }
  }
  return claims;
}

async function fetchLeases(engine: Engine, { queue, policy }: Destination, count: number) {
  const fetch = () =>
    policy.maxPendingApprovals === undefined
      ? takeLeases(engine, engine.session, queue, count)
      : fetchWithinQuota(engine, queue, count, policy.maxPendingApprovals);
  const leases = await fetch();
  // When two workers reach for one key, the loser gets nothing, although other keys are free.
  return leases.length === 0 && policy.perKey ? fetch() : leases;
}

/** Every running task may yet ask for approval, so it counts against the quota too. */
function fetchWithinQuota(engine: Engine, queue: string, count: number, quota: number) {
  return engine.transaction(async (transaction): Promise<Lease[]> => {
    await transaction.query("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", [
      `spillway approvals ${queue}`,
    ]);
    const { used } = await queryRow<{ used: number }>(
      transaction,
      `SELECT count(*)::int AS used FROM (
         ${runningIn(engine, "$1")}
         UNION ALL
         SELECT id FROM spillway.action WHERE state = 'pending' AND queue = $1 AND kind = 'approval'
       ) taken`,
      [queue],
    );
    return used < quota
      ? takeLeases(engine, transaction, queue, Math.min(count, quota - used))
      : [];
  });
}
