import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { Wire } from "@/lib/core/wire.contract";
import { type Search, withSearch } from "./paths";
import { type RequestError, requestRecent } from "./request";

/** With the collector's tick, this puts a change in the database on screen within three seconds. */
const REFRESH_MS = 1500;
const SLOW_RETRY_MS = 10_000;
/** A refresh takes an answer that is up to this part of its interval old. */
const SHARED_PART = 2 / 3;

export const LIVE = "live";
export const SLOW = "slow";

export type Live<Result> = UseQueryResult<Wire<Result>, RequestError>;

/**
 * An API answer that keeps itself fresh. The last one stays on screen until the next arrives.
 * One that is dear to compute can ask less often. The page is not called stale on its account,
 * so it must show its own time.
 */
export function useLive<Result>(
  path: string,
  search: Search = {},
  { everySeconds }: { everySeconds?: number } = {},
): Live<Result> {
  const url = withSearch(`/api${path}`, search);
  return useQuery({
    queryKey: [everySeconds === undefined ? LIVE : SLOW, url],
    queryFn({ client, queryKey }) {
      // A first answer, and the one after a write, must not be another page's earlier one.
      const state = client.getQueryState(queryKey);
      const isRefresh = state?.data !== undefined && !state.isInvalidated;
      const seconds = Math.round(SHARED_PART * (everySeconds ?? REFRESH_MS / 1000));
      return requestRecent<Result>(url, isRefresh ? seconds : 0);
    },
    refetchInterval: ({ state }) => {
      if (everySeconds === undefined) {
        return REFRESH_MS;
      }
      return state.status === "success" ? everySeconds * 1000 : SLOW_RETRY_MS;
    },
    placeholderData: keepPreviousData,
  });
}
