import { expect, it, vi } from "vitest";
import { listAudit } from "@/lib/audit/list-audit";
import { attachedWorld } from "@/test/world";
import { createToken } from "./create-token";
import { actorOfToken } from "./find-actor";
import { listTokens } from "./list-tokens";
import { revokeToken } from "./revoke-token";
import { hashToken } from "./secret-token";
import { sessionSecret } from "./session-secret";

it("shows a token once, stores only its hash, and revokes just that one, once", async () => {
  const world = await attachedWorld();
  const { token, ...listed } = await world.run(createToken, { name: "shop", role: "producer" });
  expect((await world.run(listTokens)).items).toEqual([listed]);
  const kept = await world.run(createToken, { name: "grafana", role: "viewer" });

  const stored = await world.sql("SELECT * FROM spillway.api_token, spillway.audit");
  expect(JSON.stringify(stored)).not.toContain(token);
  expect(await actorOfToken(world.database, hashToken(token))).toBeNull();
  expect(await actorOfToken(world.database, token)).toEqual({
    name: "token:shop",
    role: "producer",
    queues: [],
    classes: [],
  });

  await Promise.allSettled([1, 2, 3, 4].map(() => world.run(revokeToken, { id: listed.id })));
  expect(await actorOfToken(world.database, token)).toBeNull();
  expect(await actorOfToken(world.database, kept.token)).toMatchObject({ role: "viewer" });
  expect((await world.run(listAudit, { action: "token.revoke" })).items).toHaveLength(1);
});

it("gives replicas that start at once the same session secret, unless one is set", async () => {
  const world = await attachedWorld();
  const secrets = await Promise.all([1, 2, 3].map(() => sessionSecret(world.database)));
  expect([...new Set(secrets)]).toEqual([expect.stringMatching(/^[\w-]{43}$/)]);
  vi.stubEnv("SPILLWAY_SECRET", "s".repeat(32));
  expect(await sessionSecret(world.database)).toBe("s".repeat(32));
});
