import { withBasePath } from "@/lib/core/base-path.contract";

/** Where the visitor was going, unless the link that brought them points outside the console. */
export function destination(): URL {
  const search = new URLSearchParams(location.search);
  const home = new URL(withBasePath("/"), location.origin);
  // After a failure at the provider, next-auth hands it back whole, under a name of its own.
  const next = search.get("next") ?? search.get("callbackUrl") ?? "/";
  const address = next.startsWith("/") ? withBasePath(next) : next;
  const url = URL.canParse(address, home) ? new URL(address, home) : home;
  return `${url.origin}${url.pathname}/`.startsWith(home.href) ? url : home;
}
