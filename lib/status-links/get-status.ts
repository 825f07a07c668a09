import { hashToken } from "@/lib/auth/secret-token";
import { Problem } from "@/lib/core/problem";
import type { Db } from "@/lib/db/client";
import { databaseNow } from "@/lib/db/sql";
import { readStatus } from "./read-status";
import type { PublicStatus } from "./status.contract";

const NO_SUCH_LINK = "This link has expired, or was never valid.";

/** Needs no actor: the token is the permission. An expired one looks the same as a wrong one. */
export async function getStatus(db: Db, token: string): Promise<PublicStatus> {
  const link = await db.statusLink.findUnique({
    where: { tokenHash: hashToken(token), expiresAt: { gt: await databaseNow(db) } },
  });
  if (!link) {
    throw new Problem(404, NO_SUCH_LINK);
  }
  try {
    return await readStatus(db, link.taskId);
  } catch (error) {
    // A link can outlive its task.
    throw error instanceof Problem && error.status === 404 ? new Problem(404, NO_SUCH_LINK) : error;
  }
}
