import { Problem } from "@/lib/core/problem";
import type { Db } from "@/lib/db/client";
import type { Class } from "@/lib/db/generated/client";

type KnownClass = Omit<Class, "limits">;

export function readClasses(db: Db): Promise<KnownClass[]> {
  return db.class.findMany({ omit: { limits: true }, orderBy: [{ rank: "asc" }, { name: "asc" }] });
}

export async function requireClass(db: Db, name: string, field: string): Promise<KnownClass> {
  const classes = await readClasses(db);
  const found = classes.find((each) => each.name === name);
  if (!found) {
    throw Problem.about(
      404,
      field,
      `must be one of ${classes.map((each) => each.name).join(", ")}`,
    );
  }
  return found;
}
