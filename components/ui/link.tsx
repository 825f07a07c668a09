import NextLink from "next/link";
import type { ComponentProps } from "react";

/** Every page is rendered on request, so prefetching would ask the server once for each link in view. */
export function Link(props: Omit<ComponentProps<typeof NextLink>, "prefetch">) {
  return <NextLink {...props} prefetch={false} />;
}
