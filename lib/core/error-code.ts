import { z } from "zod";

export const LOCK_NOT_AVAILABLE = "55P03";
export const QUERY_CANCELED = "57014";
export const DEADLOCK = "40P01";

const adapterError = z.object({ cause: z.object({ originalCode: z.string() }) });
const code = z.union([
  z
    .object({ meta: z.object({ driverAdapterError: adapterError }) })
    .transform(({ meta }) => meta.driverAdapterError.cause.originalCode),
  adapterError.transform(({ cause }) => cause.originalCode),
  z.object({ code: z.string() }).transform((error) => error.code),
]);

/** PostgreSQL's own code where Prisma wraps one; otherwise the error's code, if it has any. */
export function errorCode(error: unknown): string | undefined {
  return code.safeParse(error).data;
}

/** Another transaction was in the way. Nothing is wrong, and a later try may pass. */
export function isLockConflict(error: unknown): boolean {
  return errorCode(error) === LOCK_NOT_AVAILABLE || errorCode(error) === DEADLOCK;
}
