"use client";

import Link from "next/link";
import { type ReactNode, useSyncExternalStore } from "react";
import { ControlBanner } from "@/components/controls/control-banner";
import { useLive } from "@/components/data/use-live";
import { BudgetNotice } from "@/components/limits/budget-notice";
import { DialogHost } from "@/components/ui/dialog-host";
import { Skeleton } from "@/components/ui/loaded";
import { Logo } from "@/components/ui/logo";
import type { Actor } from "@/lib/auth/roles.contract";
import type { Freshness } from "@/lib/ledger/freshness.contract";
import { Account } from "./account";
import { FreshnessDot, FreshnessNotices } from "./freshness";
import { Navigation } from "./navigation";
import { DatabaseNow, SignedIn } from "./session";
import { useTrust } from "./use-trust";

export function ConsoleShell({ actor, children }: { actor: Actor; children: ReactNode }) {
  const freshness = useLive<Freshness>("/v1/freshness");
  const trust = useTrust(freshness);
  const isInBrowser = useIsInBrowser();

  return (
    <SignedIn value={actor}>
      <DatabaseNow value={freshness.data?.now ?? null}>
        <DialogHost>
          <header className="border-b border-line bg-surface">
            <div className="mx-auto flex max-w-360 flex-wrap items-center gap-x-4 px-4 md:gap-x-6 md:px-6">
              <Link href="/" className="flex h-12 items-center max-xl:flex-1">
                <Logo />
              </Link>
              <Navigation />
              <FreshnessDot trust={trust} />
              <Account actor={actor} />
            </div>
          </header>
          <main className="mx-auto flex w-full max-w-360 flex-col gap-4 px-4 pt-5 pb-12 md:px-6">
            <FreshnessNotices trust={trust} freshness={freshness.data} />
            <ControlBanner />
            <BudgetNotice />
            {isInBrowser ? children : <Skeleton />}
          </main>
        </DialogHost>
      </DatabaseNow>
    </SignedIn>
  );
}

/** Pages show times in the reader's zone, which the server does not know, so it renders none of them. */
function useIsInBrowser(): boolean {
  return useSyncExternalStore(
    () => () => undefined,
    () => true,
    () => false,
  );
}
