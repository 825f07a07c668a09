import { resetPasswordById } from "@/lib/auth/reset-password";
import { route } from "@/lib/http/route";

export const POST = route(resetPasswordById, "Give another user a new password");
