import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { expect, it, vi } from "vitest";
import { refusal, spillway } from "@/test/command-line";
import { nameOf, uniqueName } from "@/test/databases";
import { freePort } from "@/test/postgres-cluster";
import { attachedWorld } from "@/test/world";

it("makes no embedded database", async () => {
  const folder = `${tmpdir()}/${uniqueName("spillway")}`;
  vi.stubEnv("DATABASE_URL", "");
  vi.stubEnv("SPILLWAY_DATA_DIR", folder);
  expect((await spillway("doctor")).stdout).toContain("DATABASE_URL is not set");
  expect(existsSync(folder)).toBe(false);
});

it("notes what a deployment lacks, applies no migration, and refuses a standby", async () => {
  const world = await attachedWorld();
  vi.stubEnv("DATABASE_URL", world.url);
  expect((await spillway("doctor")).stdout).toMatch(/Every trigger.*SPILLWAY_URL is not set/s);

  vi.stubEnv("SPILLWAY_URL", `https://127.0.0.1:${await freePort()}`);
  await world.sql("DELETE FROM spillway._prisma_migrations WHERE migration_name = '0009_scaling'");
  expect(await spillway("doctor")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/applies 0009_scaling.*BEHIND_PROXY.*No Spillway answers/s),
  });

  await world.sql(`ALTER DATABASE ${nameOf(world.url)} SET default_transaction_read_only = on`);
  expect(await spillway("doctor")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("read-only"),
  });
});

it("refuses a newer Spillway's schema, as every other command does", async () => {
  const world = await attachedWorld();
  vi.stubEnv("DATABASE_URL", world.url);
  await world.sql(`
    INSERT INTO spillway._prisma_migrations (id, checksum, migration_name)
    VALUES ('future', 'future', '9999_future')`);
  const newer = refusal("migrated by a newer Spillway (it has 9999_future). Upgrade Spillway.");

  expect(await spillway("doctor")).toMatchObject({ code: 1, stderr: newer.stderr });
  for (const line of [
    "status",
    "pause work --reason Deploy",
    "shed work --reason Flood",
    "lift work",
    "replay causes",
    "plan --queue work",
    "load work --burst 1 --payload {}",
    "user add ada@example.com --role admin",
    "user reset ada@example.com",
    "token create --role admin --name deploy",
    "config export",
    "config check examples/spillway.yaml",
    "config diff examples/spillway.yaml",
    "config apply examples/spillway.yaml",
    "uninstall --drop-data",
  ]) {
    expect.soft(await spillway(line), line).toEqual(newer);
  }
});
