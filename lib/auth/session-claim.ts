import { randomUUID } from "node:crypto";

/** What a session's cookie holds. */
export interface SessionClaim {
  /** The user's. */
  id: string;
  sessionVersion: number;
  sessionId: string;
  /** In milliseconds since 1970. Unlike the cookie's own expiry, nothing can put it off. */
  endsAt?: number | undefined;
}

export function newSession({ id, sessionVersion }: Omit<SessionClaim, "sessionId">): SessionClaim {
  return { id, sessionVersion, sessionId: randomUUID() };
}
