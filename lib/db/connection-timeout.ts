import { isEmbeddedUrl } from "./embedded/address";

/**
 * How many milliseconds a pool waits for a connection. A server that gives none soon is down. But
 * connections take turns at the embedded database, and on a busy machine a turn can be slow to come.
 */
export function connectionTimeout(url: string): number {
  return isEmbeddedUrl(url) ? 60_000 : 5000;
}
