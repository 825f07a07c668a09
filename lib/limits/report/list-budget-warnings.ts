import { z } from "zod";
import { sharedQuery } from "@/lib/auth/operation";
import { joinTransaction } from "@/lib/engine/client/session";
import { readLimits } from "../limits";
import { readBudgetStandings } from "./report-budgets";
import { budgetWarnings } from "./report.contract";

export const listBudgetWarnings = sharedQuery({
  permission: "read",
  input: z.strictObject({}),
  output: budgetWarnings,
  async run({ db }) {
    const standings = await readBudgetStandings(db, await readLimits(joinTransaction(db)));
    return { items: standings.filter(({ state }) => state !== "within"), next: null };
  },
});
