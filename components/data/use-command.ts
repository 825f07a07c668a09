import { useMutation, useQueryClient } from "@tanstack/react-query";
import type { RequestError } from "./request";
import { LIVE } from "./use-live";

/** A write. When it ends, well or badly, everything on screen is read again. */
export function useCommand<Result, Input = void>(send: (input: Input) => Promise<Result>) {
  const client = useQueryClient();
  return useMutation<Result, RequestError, Input>({
    mutationFn: send,
    onSettled: () => void client.invalidateQueries({ queryKey: [LIVE] }),
  });
}
