import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { Wire } from "@/lib/core/wire.contract";
import { type Search, withSearch } from "./paths";
import { request, type RequestError } from "./request";

/** With the collector's tick, this puts a change in the database on screen within three seconds. */
const REFRESH_MS = 1500;

export const LIVE = "live";

export type Live<Result> = UseQueryResult<Wire<Result>, RequestError>;

/** An API answer that keeps itself fresh. The last one stays on screen until the next arrives. */
export function useLive<Result>(path: string, search: Search = {}): Live<Result> {
  const url = withSearch(`/api${path}`, search);
  return useQuery({
    queryKey: [LIVE, url],
    queryFn: () => request<Result>("GET", url),
    refetchInterval: REFRESH_MS,
    placeholderData: keepPreviousData,
  });
}
