/** Where the visitor was going, unless the link that brought them points at another site. */
export function destination(): string {
  const search = new URLSearchParams(location.search);
  // After a failure at the provider, next-auth hands it back under a name of its own.
  const next = search.get("next") ?? search.get("callbackUrl") ?? "/";
  const url = URL.canParse(next, location.origin) ? new URL(next, location.origin) : null;
  return url?.origin === location.origin ? url.href : "/";
}
