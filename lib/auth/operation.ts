import type { z } from "zod";
import { Problem } from "@/lib/core/problem";
import { validate } from "@/lib/core/validate";
import type { Database, Db } from "@/lib/db/client";
import type { Prisma } from "@/lib/db/generated/client";
import { type Actor, can, type Permission, PERMISSIONS } from "./roles.contract";

interface Definition<Input extends z.ZodType, Output extends z.ZodType> {
  permission: Permission;
  input: Input;
  output: Output;
  run: (context: { db: Db; actor: Actor }, input: z.output<Input>) => Promise<z.output<Output>>;
}

/** What pages, the API and the CLI all call. It checks the permission first, then the input. */
export interface Operation<Result> {
  (database: Database, actor: Actor, input?: unknown): Promise<Result>;
  permission: Permission;
}

/** Changes something. The change and its audit entry are one transaction. */
export const command = inTransaction("ReadCommitted");

/** Reads. Every number in its answer comes from one instant of the database. */
export const query = inTransaction("RepeatableRead");

function inTransaction(isolationLevel: Prisma.TransactionIsolationLevel) {
  return <Input extends z.ZodType, Output extends z.ZodType>(
    definition: Definition<Input, Output>,
  ): Operation<z.output<Output>> => {
    async function operation(database: Database, actor: Actor, given: unknown = {}) {
      requirePermission(actor, definition.permission);
      const input = validate(definition.input, given);
      return database.$transaction((db) => definition.run({ db, actor }, input), {
        isolationLevel,
      });
    }
    return Object.assign(operation, { permission: definition.permission });
  };
}

export function requirePermission(actor: Actor, permission: Permission): void {
  if (!can(actor, permission)) {
    const { roles, to } = PERMISSIONS[permission];
    throw new Problem(
      403,
      `The role ${actor.role} may not ${to}. That needs ${roles.join(" or ")}.`,
    );
  }
}
