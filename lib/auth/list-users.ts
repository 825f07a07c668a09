import { z } from "zod";
import { id, listOf, paging } from "@/lib/core/fields.contract";
import { pageOf, readCursor } from "@/lib/core/page";
import { user } from "./access.contract";
import { query } from "./operation";
import { PUBLIC_USER } from "./user-record";

export const listUsers = query({
  permission: "manageAccess",
  input: z.strictObject(paging),
  output: listOf(user),
  async run({ db }, { after, limit }) {
    const users = await db.user.findMany({
      where: { id: { gt: readCursor(after, z.tuple([id]))?.[0] } },
      orderBy: { id: "asc" },
      take: limit + 1,
      select: PUBLIC_USER,
    });
    return pageOf(users, limit, (last) => [last.id]);
  },
});
