import { Problem } from "@/lib/core/problem";
import type { Db } from "@/lib/db/client";

/** What may leave the server of a user. */
export const PUBLIC_USER = { id: true, email: true, role: true, createdAt: true } as const;

/**
 * Finds a user who is about to be changed, and refuses to leave the console with no admin.
 * It locks the admins, or two could each demote the other at once.
 */
export async function findUserToChange(transaction: Db, id: string, { staysAdmin = false } = {}) {
  const admins = await transaction.$queryRaw<{ id: string }[]>`
    SELECT id FROM spillway."user" WHERE role = 'admin' ORDER BY id FOR UPDATE`;
  const user = await transaction.user.findUnique({ where: { id }, select: PUBLIC_USER });
  if (!user) {
    throw Problem.about(404, "id", "is not a user");
  }
  if (!staysAdmin && admins.length === 1 && admins[0]?.id === id) {
    throw new Problem(409, `${user.email} is the only admin. Make someone else an admin first.`);
  }
  return user;
}
