import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { type Search, withSearch } from "@/components/data/paths";
import { request } from "@/components/data/request";
import { LIVE, type Live } from "@/components/data/use-live";
import { DEFAULT_WINDOW } from "@/lib/cost/report/report.contract";
import { WINDOW_NAMES, type WindowName, WINDOWS } from "@/lib/metrics/windows.contract";

const FILTERS = {
  window: parseAsStringLiteral(WINDOW_NAMES).withDefault(DEFAULT_WINDOW),
  class: parseAsString,
  queue: parseAsString,
};

export function useCostFilters() {
  return useQueryStates(FILTERS);
}

export type CostFilters = ReturnType<typeof useCostFilters>[0];

/** As `useLive`, but an answer about a week or more, which moves little and reads much, is asked for less often. */
export function useCost<Result>(path: string, search: Search, window: WindowName): Live<Result> {
  const url = withSearch(`/api/v1${path}`, search);
  return useQuery({
    queryKey: [LIVE, url],
    queryFn: () => request<Result>("GET", url),
    refetchInterval: WINDOWS[window].seconds > WINDOWS["24h"].seconds ? 10_000 : 2000,
    placeholderData: keepPreviousData,
  });
}
