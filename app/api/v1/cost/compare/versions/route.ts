import { compareVersions } from "@/lib/cost/compare/compare-versions";
import { route } from "@/lib/http/route";

export const GET = route(compareVersions, "Compare two prompt or model versions");
