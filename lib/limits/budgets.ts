import { Usd } from "@/lib/cost/usd";
import { queryRow, type Session } from "@/lib/engine/client/session";
import { WINDOWS } from "@/lib/metrics/windows.contract";
import type { Limits } from "./limits";
import { DEFAULT_BUDGET_WARNING } from "./limits.contract";

/** Days and months are UTC's. */
export interface Budget {
  kind: "queue" | "class";
  name: string;
  period: "day" | "month";
  limitUsd: number;
  warningShare: number;
}

export interface BudgetUse extends Budget {
  spentUsd: Usd;
  isSpent: boolean;
}

const PERIODS = [
  ["day", "budgetPerDay"],
  ["month", "budgetPerMonth"],
] as const;

/** The name of the approval that a task asks for when it has spent its budget. */
export const OVER_BUDGET = "Spend more than the task's budget";

export function budgetsOf(limits: Limits, kind: Budget["kind"], name: string): Budget[] {
  const values = (kind === "queue" ? limits.queues : limits.classes).get(name);
  const warningShare = values?.budgetWarning ?? DEFAULT_BUDGET_WARNING;
  return PERIODS.flatMap(([period, key]) =>
    values?.[key] === undefined ? [] : { kind, name, period, limitUsd: values[key], warningShare },
  );
}

export function budgetsOver(limits: Limits, queue: string): Budget[] {
  return [
    ...budgetsOf(limits, "queue", queue),
    ...budgetsOf(limits, "class", limits.classOf(queue)),
  ];
}

export function taskBudgetOf(limits: Limits, queue: string): number {
  return Math.min(...limits.over(queue).map(({ budgetPerTask }) => budgetPerTask ?? Infinity));
}

/** Takes in what workers have reported and the collector has yet to count, so it holds with Spillway down. */
export async function readBudgetUse(session: Session, limits: Limits, budgets: Budget[]) {
  const uses: BudgetUse[] = [];
  for (const budget of budgets) {
    const { kind, name, period } = budget;
    const queues =
      kind === "queue"
        ? [name]
        : [...limits.queues.keys()].filter((one) => limits.classOf(one) === name);
    const { usd } = await queryRow<{ usd: string }>(
      session,
      `WITH scope AS (
         SELECT ARRAY(SELECT json_array_elements_text($1::text::json)) AS queues,
           date_trunc($2::text, now(), 'UTC') AS since
       )
       SELECT (
         (SELECT coalesce(sum(cost_usd - manual_usd), 0) FROM spillway.rollup
          WHERE step = ${WINDOWS["30d"].step} AND queue = ANY(queues) AND bucket >= since)
         + (SELECT coalesce(sum(cost_usd), 0) FROM spillway.usage_report
            WHERE queue = ANY(queues) AND at >= since)
       )::text AS usd FROM scope`,
      [JSON.stringify(queues), period],
    );
    const spentUsd = new Usd(usd);
    uses.push({ ...budget, spentUsd, isSpent: spentUsd.gte(budget.limitUsd) });
  }
  return uses;
}

export async function isBudgetSpent(session: Session, limits: Limits, queue: string) {
  const uses = await readBudgetUse(session, limits, budgetsOver(limits, queue));
  return uses.some(({ isSpent }) => isSpent);
}

/** What to ask a person, if the task has spent its budget. Each approval gives it another. */
export async function questionOverBudget(
  session: Session,
  limits: Limits,
  { queue, taskId }: { queue: string; taskId: string },
) {
  const budget = taskBudgetOf(limits, queue);
  if (budget === Infinity) {
    return undefined;
  }
  const { usd } = await queryRow<{ usd: string }>(
    session,
    `SELECT coalesce(sum(cost_usd), 0)::text AS usd FROM (
       SELECT at, cost_usd FROM spillway.usage WHERE task_id = $1
       UNION ALL
       SELECT at, cost_usd FROM spillway.usage_report WHERE task_id = $1
     ) spend
     WHERE at > (SELECT coalesce(max(decided_at), '-infinity') FROM spillway.action
       WHERE task_id = $1 AND kind = 'approval' AND name = $2 AND state = 'approved')`,
    [taskId, OVER_BUDGET],
  );
  const spent = new Usd(usd);
  if (spent.isZero() || spent.lt(budget)) {
    return undefined;
  }
  const details = `It has spent $${spent.toFixed()} of a budget of $${new Usd(budget).toFixed()}. Approving gives it that budget again.`;
  return { kind: "approval", name: OVER_BUDGET, details } as const;
}
