import { listAudit } from "@/lib/audit/list-audit";
import { route } from "@/lib/http/route";

export const GET = route(listAudit, "List the audit log");
