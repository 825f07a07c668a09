import { z } from "zod";
import { id, listOf, paging } from "@/lib/core/fields.contract";
import { pageOf, readCursor } from "@/lib/core/page";
import { apiToken } from "./access.contract";
import { query } from "./operation";

export const listTokens = query({
  permission: "manageAccess",
  input: z.strictObject(paging),
  output: listOf(apiToken),
  async run({ db }, { after, limit }) {
    const tokens = await db.apiToken.findMany({
      where: { id: { gt: readCursor(after, z.tuple([id]))?.[0] } },
      orderBy: { id: "asc" },
      take: limit + 1,
      omit: { tokenHash: true },
    });
    return pageOf(tokens, limit, (last) => [last.id]);
  },
});
