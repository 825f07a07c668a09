import { parseAsString, useQueryState, useQueryStates } from "nuqs";
import type { List } from "@/lib/core/wire.contract";
import type { Search } from "./paths";
import { useLive } from "./use-live";

/** A live, paged list whose filters and place are kept in the URL. */
export function useList<Item, Name extends string>(
  path: string,
  names: readonly Name[],
  fixed: Search = {},
) {
  const parsers = Object.fromEntries(names.map((name) => [name, parseAsString]));
  const [values, setValues] = useQueryStates(parsers);
  const [after, setAfter] = useQueryState("after", { history: "push" });
  const live = useLive<List<Item>>(path, { ...values, ...fixed, after });

  function setFilters(changes: Partial<Record<Name, string | null>>) {
    void setValues(changes);
    void setAfter(null, { history: "replace" });
  }

  return {
    live,
    filters: values as Record<Name, string | null>,
    setFilters,
    isFiltered: Object.values(values).some((value) => value !== null),
    clearFilters: () =>
      setFilters(Object.fromEntries(names.map((name) => [name, null])) as Record<Name, null>),
    /** Changes once the rows of another filter or page have arrived. */
    pageKey: live.isPlaceholderData ? "loading" : JSON.stringify([values, after]),
    pager: {
      after,
      next: live.data?.next ?? null,
      goTo: (cursor: string | null) => void setAfter(cursor),
    },
  };
}
