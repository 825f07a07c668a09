import { route } from "@/lib/http/route";
import { getFreshness } from "@/lib/ledger/get-freshness";

export const GET = route(getFreshness, "See how far the ledger has got");
