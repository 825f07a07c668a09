import { EXPORT_TYPES, exportDeadLetters } from "@/lib/dead-letters/export-dead-letters";
import { route } from "@/lib/http/route";

export const POST = route(exportDeadLetters, "Export dead letters", { fileTypes: EXPORT_TYPES });
