import type { Db } from "@/lib/db/client";
import { READ_AND_UNLOCK } from "@/lib/db/copy-from-engine";
import {
  CAPTURE_TRIGGERS,
  captureFunctions,
  NEW_PARTITION_TRIGGER,
  QUEUE_TRIGGERS,
} from "./capture";
import { eventFunctions } from "./event-functions";
import { GATE_TRIGGERS, gateFunctions, OPEN_SETTING } from "./gates";
import { engineName } from "./schema";
import { SIGNAL_DEFINITIONS } from "./signals";

export interface FaultyTrigger {
  table: string;
  name: string;
  /** The statement that makes it work. */
  cure: string;
  /** It is there, but someone has turned it off. */
  disabled: boolean;
}

/** `pg_trigger`'s marks for a trigger that is disabled, or fires only on a replica. */
const TURNED_OFF = ["D", "R"];

/** Creates the functions behind the triggers, or brings them up to date. Locks no user table. */
export async function defineFunctions(db: Db): Promise<void> {
  for (const definition of definitions()) {
    await db.$executeRawUnsafe(definition);
  }
}

/** Replaces gates that are called for every job, as an earlier release made them. */
export async function renewGates(transaction: Db): Promise<void> {
  const outdated = await transaction.$queryRaw<
    { name: keyof typeof GATE_TRIGGERS; calls: string }[]
  >`
    SELECT tgname::text AS name, tgfoid::regprocedure::text AS calls FROM pg_trigger
    WHERE tgrelid = ${engineName("job")}::regclass AND tgname = ANY(${Object.keys(GATE_TRIGGERS)}::text[])
      AND strpos(pg_get_triggerdef(oid), ${OPEN_SETTING}) = 0`;
  for (const { name, calls } of outdated) {
    await transaction.$executeRawUnsafe(`DROP FUNCTION ${calls} CASCADE`);
    await defineFunctions(transaction);
    await transaction.$executeRawUnsafe(creationOf(name, GATE_TRIGGERS[name], engineName("job")));
  }
}

/** Creates them again if any has been dropped, which its callers would hide. Says whether it did. */
export async function restoreFunctions(db: Db): Promise<boolean> {
  const names = definitions().flatMap((definition) => /spillway\.\w+/.exec(definition) ?? []);
  const missing = await db.$queryRaw<unknown[]>`
    SELECT name FROM unnest(${names}::text[]) name
    WHERE to_regproc(name) IS NULL AND to_regclass(name) IS NULL`;
  if (missing.length > 0) {
    await defineFunctions(db);
  }
  return missing.length > 0;
}

function definitions(): string[] {
  return [
    ...SIGNAL_DEFINITIONS,
    ...eventFunctions(),
    ...captureFunctions(),
    ...gateFunctions(),
    READ_AND_UNLOCK,
  ];
}

/** The triggers that should be working and are not. */
export async function faultyTriggers(db: Db): Promise<FaultyTrigger[]> {
  const tables = await db.$queryRaw<
    { table: string; role: string; states: Record<string, string> }[]
  >`
    WITH watched (relation, role) AS (
      VALUES (${engineName("job")}::regclass, 'job'),
        (${engineName("queue")}::regclass, 'queue'),
        ('spillway.new_partition'::regclass, 'ours')
      UNION ALL
      SELECT inhrelid, 'partition' FROM pg_inherits WHERE inhparent = ${engineName("job")}::regclass
    )
    SELECT relation::text AS "table", role, (
      SELECT coalesce(json_object_agg(tgname, tgenabled::text), '{}') FROM pg_trigger WHERE tgrelid = relation
    ) AS states
    FROM watched`;

  return tables.flatMap(({ table, role, states }): FaultyTrigger[] => [
    ...Object.entries(triggersFor(role, table))
      .filter(([name]) => !(name in states))
      .map(([name, create]) => ({ table, name, cure: create, disabled: false })),
    // This takes in a partition's copies of the gates, which can be turned off by themselves.
    ...Object.entries(states)
      .filter(([name, state]) => name.startsWith("spillway_") && TURNED_OFF.includes(state))
      .map(([name]) => {
        return { table, name, cure: `ALTER TABLE ${table} ENABLE TRIGGER ${name}`, disabled: true };
      }),
  ]);
}

function triggersFor(role: string, table: string): Record<string, string> {
  if (role === "ours") {
    return { spillway_attach_partition: NEW_PARTITION_TRIGGER };
  }
  const definitions =
    role === "queue"
      ? QUEUE_TRIGGERS
      : { ...CAPTURE_TRIGGERS, ...(role === "job" && GATE_TRIGGERS) };
  return Object.fromEntries(
    Object.entries(definitions).map(([name, definition]) => [
      name,
      creationOf(name, definition, table),
    ]),
  );
}

function creationOf(name: string, definition: string, table: string): string {
  return `CREATE TRIGGER ${name} ${definition.replace("%s", table)}`;
}

/** Drops our functions and with them every trigger: `DROP TRIGGER` would need the table's owner. */
export async function dropTriggers(db: Db): Promise<void> {
  const functions = await db.$queryRaw<{ signature: string }[]>`
    SELECT oid::regprocedure::text AS signature FROM pg_proc
    WHERE pronamespace = 'spillway'::regnamespace AND prorettype = 'trigger'::regtype`;
  for (const { signature } of functions) {
    await db.$executeRawUnsafe(`DROP FUNCTION ${signature} CASCADE`);
  }
}
