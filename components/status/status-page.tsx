"use client";

import clsx from "clsx";
import { Check, Clock, Hand, Loader, X } from "lucide-react";
import { useLive } from "@/components/data/use-live";
import { Skeleton, useLastingError } from "@/components/ui/loaded";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import { TONES } from "@/components/ui/tones";
import type { Wire } from "@/lib/core/wire.contract";
import { STALE_AFTER_SECONDS } from "@/lib/ledger/staleness.contract";
import type { PublicStatus } from "@/lib/status-links/status.contract";
import { explanationOf, HEADLINES, timeLeftInWords } from "./status-words";

const LOOKS = {
  accepted: { icon: Clock, tone: TONES.accent },
  in_progress: { icon: Loader, tone: TONES.accent },
  needs_action: { icon: Hand, tone: TONES.warn },
  done: { icon: Check, tone: TONES.good },
  failed: { icon: X, tone: TONES.bad },
};

export function StatusPage({ token }: { token: string }) {
  const live = useLive<PublicStatus>(`/status/${token}`);
  const error = useLastingError(live);
  const isBehind = error !== null || (live.data?.ageSeconds ?? 0) > STALE_AFTER_SECONDS;
  return (
    <main className="mx-auto flex w-full max-w-md flex-1 flex-col justify-center gap-4 px-4 pt-8 pb-[12dvh] text-base">
      {error?.isRefusal ? (
        <div className="card p-6">
          <h1 className="text-xl font-semibold">This link no longer works</h1>
          <p className="mt-1 text-muted">
            It has expired or been withdrawn. Ask whoever sent it for a new one.
          </p>
        </div>
      ) : (
        <>
          {live.data ? <Status status={live.data} /> : <Skeleton />}
          {isBehind ? (
            <Notice tone="warn">
              The latest status cannot be reached just now. This page keeps trying.
            </Notice>
          ) : (
            <p className="text-center text-sm text-muted">This page updates by itself.</p>
          )}
        </>
      )}
    </main>
  );
}

function Status({ status }: { status: Wire<PublicStatus> }) {
  const { icon: Icon, tone } = LOOKS[status.status];
  const steps = [
    { label: "Accepted", at: status.acceptedAt },
    { label: "Started", at: status.startedAt },
    { label: status.status === "failed" ? "Ended" : "Done", at: status.finishedAt },
  ];
  return (
    <div className="flex flex-col gap-5 card p-6">
      <div aria-live="polite">
        <span className={clsx("mb-4 grid size-12 place-items-center rounded-full", tone)}>
          <Icon aria-hidden className="size-6" />
        </span>
        <h1 className="text-2xl font-semibold tracking-tight">{HEADLINES[status.status]}</h1>
        <p className="mt-1 text-muted">{explanationOf(status)}</p>
      </div>
      {!status.finishedAt && (
        <dl className="rounded-lg bg-sunken px-4 py-3">
          <dt className="text-sm text-muted">Time left</dt>
          <dd className="font-medium">{timeLeftInWords(status.estimate)}</dd>
        </dl>
      )}
      <ol className="flex flex-col gap-3 text-sm">
        {steps.map(({ label, at }) => (
          <li key={label} className="flex items-center gap-3">
            <span
              aria-hidden
              className={clsx(
                "size-2.5 shrink-0 rounded-full border-2",
                at ? "border-accent bg-accent" : "border-edge",
              )}
            />
            <span className={clsx("flex-1", at ? "font-medium" : "text-muted")}>{label}</span>
            <span className="text-muted">
              {at ? <Time at={at} /> : status.finishedAt ? "Never" : "Not yet"}
            </span>
          </li>
        ))}
      </ol>
    </div>
  );
}
