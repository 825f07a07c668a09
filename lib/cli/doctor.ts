import { signOnSettings } from "@/lib/auth/sign-on/sign-on-settings";
import { SetupError } from "@/lib/core/setup-error";
import { secondsBetween } from "@/lib/core/time";
import { countOf, formatDuration } from "@/lib/core/words";
import type { Database } from "@/lib/db/client";
import { databaseNow } from "@/lib/db/sql";
import { hasEngine } from "@/lib/engine/ensure-engine";
import { engineCaveats, requireUsableEngine } from "@/lib/engine/inspect";
import { engineSchema } from "@/lib/engine/schema";
import { faultyTriggers } from "@/lib/engine/triggers";
import { requireSameEngine } from "@/lib/ledger/attach";
import { STALE_AFTER_SECONDS } from "@/lib/ledger/staleness.contract";
import { readLedger } from "@/lib/ledger/with-ledger";
import { readClasses } from "@/lib/policy/read-classes";
import { discoverIssuer } from "./discover-issuer";
import { hasLedger, withDatabase } from "./open-database";

type Finding = [level: "ok" | "note", text: string];

/** Prints each finding as it comes, and throws at the first thing that is wrong. */
export function doctor(root: string): Promise<void> {
  return withDatabase(root, async (database) => {
    for (const examine of [examineDatabase, examineSignOn]) {
      for await (const [level, text] of examine(database)) {
        console.log(`${level.padEnd(5)} ${text}`);
      }
    }
  });
}

async function* examineDatabase(database: Database): AsyncGenerator<Finding> {
  const now = await databaseNow(database);
  yield ["ok", "The database answers."];

  if (!(await hasEngine(database))) {
    yield [
      "note",
      `There is no pg-boss here. \`spillway start\` will create it in "${engineSchema()}".`,
    ];
    return;
  }
  const version = await requireUsableEngine(database);
  yield [
    "ok",
    `pg-boss is in "${engineSchema()}" at schema version ${version}, with the privileges needed.`,
  ];
  for (const caveat of await engineCaveats(database, version)) {
    yield ["note", caveat];
  }

  const ledger = (await hasLedger(database)) ? await readLedger(database) : null;
  if (!ledger?.attached) {
    yield ["note", "Spillway is not attached. `spillway start` attaches it."];
    return;
  }
  await requireSameEngine(database);
  const faulty = await faultyTriggers(database);
  if (faulty.length > 0) {
    const list = faulty.map(({ name, table }) => `  ${name} on ${table}`).join("\n");
    throw new SetupError(
      `${countOf(faulty.length, "trigger")} missing or disabled:\n${list}\n` +
        "`spillway start` puts them back, or says what stops it.",
    );
  }
  yield ["ok", "Every trigger is in place."];

  const lag = ledger.asOf && secondsBetween(ledger.asOf, now);
  yield lag !== null && lag <= STALE_AFTER_SECONDS
    ? ["ok", "The collector is up to date."]
    : [
        "note",
        `The collector is ${lag ? `${formatDuration(lag)} ` : ""}behind. Is \`spillway start\` running?`,
      ];
}

async function* examineSignOn(database: Database): AsyncGenerator<Finding> {
  const signOn = signOnSettings();
  if (!signOn) {
    return;
  }
  yield ["ok", `The identity provider answers, as ${await discoverIssuer(signOn)}`];
  if (await hasLedger(database)) {
    const known = (await readClasses(database)).map(({ name }) => name);
    for (const name of new Set(signOn.rules.flatMap(({ classes }) => classes))) {
      if (!known.includes(name)) {
        yield ["note", `SPILLWAY_OIDC_ROLES names the class ${name}, which the policy lacks.`];
      }
    }
  }
}
