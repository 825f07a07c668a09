import { recordAudit } from "@/lib/audit/record-audit";
import type { Database, Db } from "@/lib/db/client";
import type { User as StoredUser } from "@/lib/db/generated/client";
import { describeRole, SPILLWAY_ITSELF } from "../roles.contract";
import { type Grant, saveRole } from "../save-role";
import { newSession, type SessionClaim } from "../session-claim";
import { userOf } from "../user-record";
import { grantOf } from "./group-rules";
import type { Identity } from "./read-identity";
import type { SignOnSettings } from "./sign-on-settings";

const BY_GROUPS = "Their groups at the identity provider";

/**
 * Brings the account of someone whom the provider vouches for into line with their groups. Returns
 * their session, or null if no group gives them a role. It never touches a password account, even
 * one with the same email, so it can neither take one over nor remove the last admin.
 */
export function signOn(
  database: Database,
  { rules, sessionSeconds }: Pick<SignOnSettings, "rules" | "sessionSeconds">,
  identity: Identity,
): Promise<SessionClaim | null> {
  const { issuer, subject } = identity;
  const grant = grantOf(rules, identity.groups ?? []);
  return database.$transaction(async (db) => {
    // Two tabs can sign in at once, before there is a row to lock.
    await db.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('spillway.user'), hashtext(${subject}))`;
    const known = await db.user.findFirst({ where: { issuer, subject } });
    if (!grant) {
      if (known) {
        await dismiss(db, known);
      }
      return null;
    }
    const user = await (known ? update(db, known, identity, grant) : enrol(db, identity, grant));
    return { ...newSession(user), endsAt: Date.now() + sessionSeconds * 1000 };
  });
}

async function enrol(db: Db, { issuer, subject, name }: Identity, grant: Grant) {
  await recordAudit(db, SPILLWAY_ITSELF, {
    action: "user.add",
    targetKind: "user",
    target: name,
    summary: `Added as ${describeRole(grant)}`,
    reason: BY_GROUPS,
  });
  return db.user.create({ data: { issuer, subject, email: name, ...grant } });
}

async function update(db: Db, known: StoredUser, { name }: Identity, grant: Grant) {
  const user = await db.user.update({ where: { id: known.id }, data: { email: name } });
  if (name !== known.email) {
    await recordAudit(db, SPILLWAY_ITSELF, {
      action: "user.rename",
      targetKind: "user",
      target: name,
      summary: `Renamed from ${known.email} by the identity provider`,
    });
  }
  await saveRole(db, SPILLWAY_ITSELF, userOf(user), grant, BY_GROUPS);
  return user;
}

/** Their sessions end with the account. */
async function dismiss(db: Db, { id, email, role }: StoredUser) {
  await db.user.delete({ where: { id } });
  await recordAudit(db, SPILLWAY_ITSELF, {
    action: "user.remove",
    targetKind: "user",
    target: email,
    summary: `Removed the ${role} account`,
    reason: BY_GROUPS,
  });
}
