import type { ReactNode } from "react";
import type { FormFields } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import type { QueueLimits } from "@/lib/limits/limits.contract";

const BUDGETS = [
  ["budgetPerTask", "Per task"],
  ["budgetPerDay", "Per day"],
  ["budgetPerMonth", "Per month"],
] as const;

/** The limits that a class and a queue both have. `children` goes beside the cap. */
export function LimitFields({ limits, children }: { limits: QueueLimits; children: ReactNode }) {
  return (
    <>
      <div className="grid grid-cols-2 gap-2">
        <TextField
          name="concurrency"
          label="Concurrency cap"
          hint="Tasks running at once."
          type="number"
          min={1}
          placeholder="No cap"
          defaultValue={limits.concurrency}
        />
        {children}
      </div>
      <fieldset className="grid min-w-0 grid-cols-3 gap-2">
        <legend className="mb-1.5 font-medium">Budgets, in US dollars</legend>
        {BUDGETS.map(([name, label]) => (
          <TextField
            key={name}
            name={name}
            label={label}
            type="number"
            min={0}
            step="any"
            placeholder="None"
            defaultValue={limits[name]}
          />
        ))}
      </fieldset>
    </>
  );
}

export function limitsOf(fields: FormFields) {
  const names = ["concurrency", ...BUDGETS.map(([name]) => name)];
  return Object.fromEntries(names.map((name) => [name, numberOrNull(fields[name])]));
}

export function numberOrNull(field: string | undefined): number | null {
  return field ? Number(field) : null;
}
