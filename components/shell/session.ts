import { createContext, use } from "react";
import { type Actor, can, type Permission } from "@/lib/auth/roles.contract";

export const SignedIn = createContext<Actor>({ name: "", role: "viewer" });

/** Only decides what to offer. The server checks every request for itself. */
export function useCan(permission: Permission): boolean {
  return can(use(SignedIn), permission);
}

/** The database's clock at the last refresh. A browser's own may be minutes out. */
export const DatabaseNow = createContext<string | null>(null);

export function useNow(): string {
  return use(DatabaseNow) ?? new Date().toISOString();
}
