import type { Database } from "@/lib/db/client";
import { email as emailAddress } from "./access.contract";
import { hashPassword, verifyPassword } from "./password";
import { newSession, type SessionClaim } from "./session-claim";
import { throttleGuesses } from "./throttle-guesses";
import { passwordIdentity } from "./user-record";

interface Credentials {
  email: string;
  password: string;
  /** The client's network address. */
  address: string;
}

/** Who signed in, or null for a wrong email or password. Throws a 429 after too many of those. */
export async function signIn(
  database: Database,
  { password, address, ...given }: Credentials,
): Promise<SessionClaim | null> {
  const email = emailAddress.safeParse(given.email).data;
  if (!email) {
    return null;
  }
  // The tightest limit is per address too, so that a stranger cannot easily lock an operator out.
  const allowances = [
    { kind: "pair", key: `${address} ${email}`, guesses: 5 },
    { kind: "address", key: address, guesses: 100 },
    { kind: "email", key: email, guesses: 100 },
  ];
  return throttleGuesses(database, allowances, async () => {
    const user = await database.user.findFirst({ where: passwordIdentity(email) });
    if (!user?.passwordHash) {
      // Takes as long as a real check, so that the delay does not tell who has an account.
      await hashPassword(password);
      return null;
    }
    return (await verifyPassword(password, user.passwordHash)) ? newSession(user) : null;
  });
}
