import { z } from "zod";
import { id, text } from "@/lib/core/fields.contract";
import { TOKEN_ROLES, USER_ROLES } from "./roles.contract";

/** Looser than the RFC, so that `admin@localhost` is an address. */
export const email = text(254)
  .toLowerCase()
  .regex(/^[^\s@]+@[^\s@]+$/, "must be an email address");

const password = z
  .string("must be text")
  .min(12, "must have at least 12 characters")
  .max(200, "must have at most 200 characters");

const userRole = z.enum(USER_ROLES, `must be one of ${USER_ROLES.join(", ")}`);
const tokenRole = z.enum(TOKEN_ROLES, `must be one of ${TOKEN_ROLES.join(", ")}`);

export const newUser = z.strictObject({ email, role: userRole, password: password.optional() });
export const roleChange = z.strictObject({ id, role: userRole });
export const passwordReset = z.strictObject({ email });
export const newToken = z.strictObject({ name: text(100), role: tokenRole });

export const user = z.object({
  id: z.string(),
  email: z.string(),
  role: tokenRole,
  createdAt: z.date(),
});
/** `password` is there only when Spillway chose it, and is never shown again. */
export const createdUser = user.extend({ password: z.string().optional() });

export const apiToken = z.object({
  id: z.string(),
  name: z.string(),
  role: tokenRole,
  author: z.string(),
  createdAt: z.date(),
});
export const createdToken = apiToken.extend({ token: z.string() });

export type User = z.infer<typeof user>;
export type CreatedUser = z.infer<typeof createdUser>;
export type ApiToken = z.infer<typeof apiToken>;
export type CreatedToken = z.infer<typeof createdToken>;
