import type { Db } from "@/lib/db/client";
import type { Actor } from "./roles.contract";
import { hashToken } from "./secret-token";
import type { SessionClaim } from "./sign-in";

/** A session names a user and nothing more. The role is read now, so a demotion bites at once. */
export async function actorOfSession(
  db: Db,
  { id, sessionVersion }: SessionClaim,
): Promise<Actor | null> {
  const user = await db.user.findUnique({ where: { id, sessionVersion } });
  return user && { name: user.email, role: user.role };
}

export async function actorOfToken(db: Db, token: string): Promise<Actor | null> {
  const found = await db.apiToken.findUnique({ where: { tokenHash: hashToken(token) } });
  return found && { name: `token:${found.name}`, role: found.role, queues: found.queues };
}
