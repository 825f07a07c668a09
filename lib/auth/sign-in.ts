import { RateLimiterPrisma, RateLimiterRes } from "rate-limiter-flexible";
import { Problem } from "@/lib/core/problem";
import { MINUTE } from "@/lib/core/time";
import type { Database } from "@/lib/db/client";
import { email as emailAddress } from "./access.contract";
import { hashPassword, verifyPassword } from "./password";

export interface SessionClaim {
  id: string;
  sessionVersion: number;
}

interface Credentials {
  email: string;
  password: string;
  /** The client's network address. */
  address: string;
}

const THROTTLE_SECONDS = 15 * MINUTE;

/** Who signed in, or null for a wrong email or password. Throws a 429 after too many of those. */
export async function signIn(
  database: Database,
  credentials: Credentials,
): Promise<SessionClaim | null> {
  const email = emailAddress.safeParse(credentials.email).data;
  if (!email) {
    return null;
  }
  // The tightest limit is per address too, so that a stranger cannot easily lock an operator out.
  const limits = [
    { key: `${credentials.address} ${email}`, limiter: limiter(database, "pair", 5) },
    { key: credentials.address, limiter: limiter(database, "address", 100) },
    { key: email, limiter: limiter(database, "email", 100) },
  ];
  // Spent before the check and given back after, so that guesses made at once all count.
  for (const { key, limiter } of limits) {
    await limiter.consume(key).catch((refusal: unknown) => {
      throw refusal instanceof RateLimiterRes
        ? new Problem(429, "Too many wrong passwords.")
        : refusal;
    });
  }

  const user = await database.user.findUnique({ where: { email } });
  if (!user) {
    // Takes as long as a real check, so that the delay does not tell who has an account.
    await hashPassword(credentials.password);
    return null;
  }
  if (!(await verifyPassword(credentials.password, user.passwordHash))) {
    return null;
  }
  for (const { key, limiter } of limits) {
    await limiter.reward(key);
  }
  return { id: user.id, sessionVersion: user.sessionVersion };
}

function limiter(database: Database, keyPrefix: string, points: number) {
  return new RateLimiterPrisma({
    storeClient: database,
    tableName: "throttle",
    keyPrefix,
    points,
    duration: THROTTLE_SECONDS,
    clearExpiredByTimeout: false,
  });
}
