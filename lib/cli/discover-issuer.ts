import { z } from "zod";
import type { SignOnSettings } from "@/lib/auth/sign-on/sign-on-settings";
import { SetupError } from "@/lib/core/setup-error";

const discovery = z.object({ issuer: z.string(), authorization_endpoint: z.string() });

/** The issuer that the identity provider says it is. Throws if it does not answer as one. */
export async function discoverIssuer({ discoveryUrl }: SignOnSettings): Promise<string> {
  const answer: unknown = await fetch(discoveryUrl, { signal: AbortSignal.timeout(8000) })
    .then((response) => response.json())
    .catch(() => undefined);
  const issuer = discovery.safeParse(answer).data?.issuer;
  if (issuer === undefined) {
    throw new SetupError(
      `No identity provider answers at ${discoveryUrl}\nCheck SPILLWAY_OIDC_ISSUER. Passwords still work.`,
    );
  }
  return issuer;
}
