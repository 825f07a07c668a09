import { describe, expect, inject, it, onTestFinished } from "vitest";
import { createDatabase, nameOf, runSql } from "@/test/databases";
import { connect } from "./client";

describe("a connection", () => {
  it("reads times right, and sees others' commits, whatever the database's defaults", async () => {
    const url = await createDatabase(inject("clusterUrl"));
    const name = nameOf(url);
    await runSql(url, `ALTER DATABASE ${name} SET default_transaction_isolation = serializable`);
    const database = connect(url);
    onTestFinished(() => database.$disconnect());

    const rows = await database.$transaction(
      (transaction) => transaction.$queryRaw`
        SELECT current_setting('transaction_isolation') AS isolation,
          '2026-01-01T12:00:00Z'::timestamptz AS noon`,
    );
    expect(rows).toEqual([{ isolation: "read committed", noon: new Date("2026-01-01T12:00:00Z") }]);
  });
});
