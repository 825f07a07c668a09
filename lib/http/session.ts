import { getToken } from "next-auth/jwt";
import { NextRequest } from "next/server";
import { z } from "zod";
import { actorOfSession } from "@/lib/auth/find-actor";
import type { Actor } from "@/lib/auth/roles.contract";
import { consoleDatabase } from "@/lib/db/client";

const claim = z.object({ id: z.uuid(), sessionVersion: z.int() });

/** Our own cookie name: cookies ignore ports, so next-auth's would clash with the user's app. */
export function sessionCookie(headers: Headers) {
  const secure = headers.get("x-forwarded-proto") === "https";
  return {
    name: `${secure ? "__Secure-" : ""}spillway.session`,
    options: { httpOnly: true, sameSite: "lax", path: "/", secure } as const,
  };
}

/** Who the session cookie in `headers` belongs to, if anyone. */
export async function signedInActor(headers: Headers): Promise<Actor | null> {
  const token = await getToken({
    req: new NextRequest("http://spillway", { headers: { cookie: headers.get("cookie") ?? "" } }),
    cookieName: sessionCookie(headers).name,
  });
  const parsed = claim.safeParse(token);
  return parsed.success ? actorOfSession(consoleDatabase(), parsed.data) : null;
}
