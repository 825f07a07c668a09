"use client";

import { CircleCheck } from "lucide-react";
import { useList } from "@/components/data/use-list";
import { ScopeFilters } from "@/components/policy/scope-filters";
import { EmptyState } from "@/components/ui/empty-state";
import { FilterBar } from "@/components/ui/filters";
import { Loaded } from "@/components/ui/loaded";
import { PageHeader } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import type { DeadLetter } from "@/lib/dead-letters/dead-letter.contract";
import { DeadLetterTable } from "./dead-letter-table";

export function DeadLettersPage() {
  const list = useList<DeadLetter, "class" | "queue">("/v1/dead-letters", ["class", "queue"], {
    limit: 100,
  });
  return (
    <>
      <PageHeader title="Dead letters" about="Tasks that failed for good, newest first." />
      <FilterBar onClear={list.isFiltered ? list.clearFilters : null}>
        <ScopeFilters scope={list.filters} onChange={list.setFilters} />
      </FilterBar>
      <Loaded live={list.live}>
        {({ items }) =>
          items.length > 0 ? (
            <DeadLetterTable key={list.pageKey} letters={items} pager={list.pager} />
          ) : (
            <>
              <EmptyState
                icon={CircleCheck}
                title={list.isFiltered ? "No dead letters here" : "No dead letters"}
              >
                A task that uses up its attempts waits here until someone replays it.
              </EmptyState>
              <Pager {...list.pager} />
            </>
          )
        }
      </Loaded>
    </>
  );
}
