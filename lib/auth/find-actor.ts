import type { Db } from "@/lib/db/client";
import type { Actor } from "./roles.contract";
import { hashToken } from "./secret-token";
import type { SessionClaim } from "./session-claim";

/** A session names a user and nothing more. The role is read now, so a demotion bites at once. */
export async function actorOfSession(db: Db, claim: SessionClaim): Promise<Actor | null> {
  const { id, sessionVersion, sessionId, endsAt = Infinity } = claim;
  const user = await db.user.findUnique({ where: { id } });
  const isCurrent = user?.sessionVersion === sessionVersion || user?.keptSession === sessionId;
  if (!user || !isCurrent || endsAt <= Date.now()) {
    return null;
  }
  const actor = { name: user.email, role: user.role, classes: user.classes };
  return user.passwordHash ? { ...actor, passwordSession: { id: sessionId, userId: id } } : actor;
}

export async function actorOfToken(db: Db, token: string): Promise<Actor | null> {
  const found = await db.apiToken.findUnique({ where: { tokenHash: hashToken(token) } });
  if (!found) {
    return null;
  }
  const { name, role, queues, classes } = found;
  return { name: `token:${name}`, role, queues, classes };
}
