import { usd } from "@/components/ui/format";
import { exactUsd } from "./cost-words";

/** Rounded to be read. Pointing at it gives every digit. */
export function Money({ amount, atLeast }: { amount: string | null; atLeast?: boolean }) {
  if (amount === null) {
    return usd(null);
  }
  return (
    <data
      value={amount}
      title={`${atLeast ? "At least " : ""}${exactUsd(amount)}`}
      className="whitespace-nowrap"
    >
      {atLeast && "≥ "}
      {usd(amount)}
    </data>
  );
}
