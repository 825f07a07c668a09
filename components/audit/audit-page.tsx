"use client";

import { ScrollText } from "lucide-react";
import { useList } from "@/components/data/use-list";
import { EmptyState } from "@/components/ui/empty-state";
import { FilterBar, SelectFilter, TextFilter, TimeFilter } from "@/components/ui/filters";
import { Loaded } from "@/components/ui/loaded";
import { PageHeader } from "@/components/ui/page-header";
import type { AuditAction } from "@/lib/audit/actions.contract";
import type { AuditEntry } from "@/lib/audit/audit.contract";
import { AuditTable } from "./audit-table";

const FILTERS = ["action", "actor", "target", "from", "to"] as const;

const ACTIONS: Record<AuditAction, string> = {
  "control.pause": "Pause",
  "control.shed": "Shed",
  "control.lift": "Lift",
  "control.expire": "Control expired",
  "replay.start": "Replay",
  "control.override": "Override limit",
  "task.cancel": "Cancel task",
  "task.drop": "Drop tasks",
  "policy.apply": "Apply policy",
  "budget.warn": "Budget warning",
  "budget.hold": "Budget spent",
  "action.approve": "Approve",
  "action.reject": "Reject",
  "schedule.run": "Run schedule",
  "queue.define": "Define queue",
  "dead_letter.erase": "Erase dead letter",
  "status_link.create": "Create status link",
  "status_link.revoke": "Revoke status links",
  "queue.update": "Queue settings",
  "class.update": "Class settings",
  "user.add": "Add user",
  "user.change_role": "Change role",
  "user.reset_password": "Reset password",
  "user.remove": "Remove user",
  "token.create": "Create token",
  "token.revoke": "Revoke token",
  "spillway.uninstall": "Uninstall",
};

export function AuditPage() {
  const list = useList<AuditEntry, (typeof FILTERS)[number]>("/v1/audit", FILTERS);
  const { filters, setFilters } = list;
  return (
    <>
      <PageHeader title="Audit log" about="Who changed what, and why. Newest first." />
      <FilterBar onClear={list.isFiltered ? list.clearFilters : null}>
        <SelectFilter
          label="Action"
          value={filters.action}
          options={ACTIONS}
          onChange={(action) => setFilters({ action })}
        />
        <TextFilter
          label="Actor"
          placeholder="Email or token"
          value={filters.actor}
          onChange={(actor) => setFilters({ actor })}
        />
        <TextFilter
          label="Target"
          placeholder="Queue, class, task or user"
          className="max-md:col-span-2 md:w-52"
          value={filters.target}
          onChange={(target) => setFilters({ target })}
        />
        <TimeFilter label="From" value={filters.from} onChange={(from) => setFilters({ from })} />
        <TimeFilter label="Until" value={filters.to} onChange={(to) => setFilters({ to })} />
      </FilterBar>
      <Loaded live={list.live}>
        {({ items }) =>
          items.length > 0 ? (
            <AuditTable key={list.pageKey} entries={items} pager={list.pager} />
          ) : (
            <EmptyState icon={ScrollText} title="No entry matches">
              Pauses, sheds, replays and changes of policy or access are recorded here. Try fewer
              filters.
            </EmptyState>
          )
        }
      </Loaded>
    </>
  );
}
