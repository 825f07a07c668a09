import { useQuery } from "@tanstack/react-query";
import { useId } from "react";
import type { Wire } from "@/lib/core/wire.contract";
import { request, type RequestError } from "./request";

/** An answer that is asked for when the component appears or `body` changes, and never refreshed. */
export function useOnce<Result>(method: string, path: string, body?: object) {
  return useQuery<Wire<Result>, RequestError>({
    queryKey: [useId(), path, body],
    queryFn: () => request<Result>(method, `/api${path}`, body),
    staleTime: Infinity,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
}
