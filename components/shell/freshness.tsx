import clsx from "clsx";
import { Notice } from "@/components/ui/notice";
import type { Wire } from "@/lib/core/wire.contract";
import { formatCount, formatDuration } from "@/lib/core/words";
import type { Freshness } from "@/lib/ledger/freshness.contract";
import type { Trust } from "./use-trust";

const DOTS = {
  connecting: { label: "Connecting", colour: "bg-muted" },
  live: { label: "Live", colour: "bg-good" },
  stale: { label: "Stale", colour: "bg-bad" },
  offline: { label: "Offline", colour: "bg-bad" },
};

export function FreshnessDot({ trust: { state, ageSeconds } }: { trust: Trust }) {
  const { label, colour } = DOTS[state];
  return (
    <p className="me-1 flex min-w-0 items-center gap-1.5 text-xs whitespace-nowrap">
      <span aria-hidden className={clsx("size-2 shrink-0 rounded-full", colour)} />
      <span className="font-medium">{label}</span>
      {state !== "connecting" && (
        <span className="truncate text-muted">{formatDuration(Math.max(1, ageSeconds))} old</span>
      )}
    </p>
  );
}

export function FreshnessNotices({
  trust,
  freshness,
}: {
  trust: Trust;
  freshness: Wire<Freshness> | undefined;
}) {
  const { backfill, problem } = freshness ?? {};
  return (
    <>
      {trust.cause && (
        <Notice tone="bad">
          <strong className="font-semibold">{trust.cause}</strong> What you see is out of date. The
          page keeps trying, and will catch up by itself.
        </Notice>
      )}
      {problem && (
        <Notice tone="bad">
          <strong className="font-semibold">Spillway is not seeing everything.</strong> {problem}
        </Notice>
      )}
      {backfill && (
        <Notice tone="accent">
          {backfill.isRechecking ? "Checking" : "Reading"} the tasks that were here before Spillway:{" "}
          {formatCount(backfill.checked)} of about{" "}
          {formatCount(Math.max(backfill.checked, backfill.estimate))} so far. Counts{" "}
          {backfill.isRechecking ? "may be a little" : "are too"} low until that is done.
        </Notice>
      )}
    </>
  );
}
