import { type Operation, requirePermission } from "@/lib/auth/operation";
import { consoleDatabase } from "@/lib/db/client";
import { authenticate } from "./authenticate";
import { readInput } from "./read-input";
import { respond } from "./respond";

/** Serves a command or query over HTTP. Every route under /api/v1 is one of these. */
export function route(operation: Operation<unknown>, { status = 200 } = {}) {
  return (request: Request, { params }: { params: Promise<object> }) =>
    respond(async () => {
      const actor = await authenticate(request);
      // Before the body is read, so that a caller with no right to it learns nothing from errors.
      requirePermission(actor, operation.permission);
      return operation(consoleDatabase(), actor, await readInput(request, await params));
    }, status);
}
