import { Problem } from "@/lib/core/problem";
import { consoleDatabase } from "@/lib/db/client";
import { readLedger } from "@/lib/ledger/with-ledger";
import { getStatus } from "@/lib/status-links/get-status";
import { respond } from "./respond";

/** The routes that need no sign-in. */

export function healthRoute() {
  return respond(async () => {
    if (!(await readLedger(consoleDatabase())).attached) {
      throw new Problem(503, "Spillway is not attached to its database.");
    }
    return { status: "ok" };
  });
}

export function statusRoute(_request: Request, { params }: { params: Promise<{ token: string }> }) {
  return respond(async () => getStatus(consoleDatabase(), (await params).token));
}

export function unknownRoute() {
  return respond(() =>
    Promise.reject(new Problem(404, "There is no such route. See docs/api.md.")),
  );
}
