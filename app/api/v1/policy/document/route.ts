import { route } from "@/lib/http/route";
import { applyPolicy } from "@/lib/policy/apply-policy";
import { getPolicyDocument } from "@/lib/policy/get-policy-document";

export const GET = route(getPolicyDocument, "Read the whole policy");
export const PUT = route(applyPolicy, "Replace the whole policy", { body: "large" });
