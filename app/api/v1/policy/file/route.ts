import { route } from "@/lib/http/route";
import { exportPolicy } from "@/lib/policy/file/export-policy";

export const GET = route(exportPolicy, "Read the policy as spillway.yaml");
