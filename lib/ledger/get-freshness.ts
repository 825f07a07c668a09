import { sharedQuery } from "@/lib/auth/operation";
import { nothing } from "@/lib/core/fields.contract";
import { databaseNow } from "@/lib/db/sql";
import { freshness } from "./freshness.contract";
import type { Sweep } from "./sweep";
import { readLedger } from "./with-ledger";

const DETACHED =
  "Spillway has been uninstalled from this database: nothing is watched and no control binds. " +
  "Restart it to attach again.";

export const getFreshness = sharedQuery({
  permission: "read",
  input: nothing,
  output: freshness,
  async run({ db }) {
    const ledger = await readLedger(db);
    const {
      checked = 0,
      estimate = 0,
      isRechecking = false,
    } = (ledger.sweep as Sweep | null) ?? {};
    return {
      now: await databaseNow(db),
      asOf: ledger.asOf,
      problem: ledger.attached ? ledger.problem : DETACHED,
      backfill: ledger.backfilledAt ? null : { checked, estimate, isRechecking },
    };
  },
});
