import { use } from "react";
import { classPath, queuePath } from "@/components/data/paths";
import { useDirectory } from "@/components/shell/directory";
import { isOpenTo, SECTIONS } from "@/components/shell/sections";
import { SignedIn } from "@/components/shell/session";
import type { Place } from "./find-places";

/** Everything with a name that can be jumped to. The sections are there even with Spillway down. */
export function usePlaces() {
  const actor = use(SignedIn);
  const { data, isFetching, isError } = useDirectory();
  const { classes = [], queues = [] } = data ?? {};
  const places = [
    ...SECTIONS.filter((section) => isOpenTo(actor, section)).map(({ label, href }): Place => ({
      kind: "Section",
      name: label,
      href,
    })),
    ...classes.map(({ name }): Place => ({ kind: "Class", name, href: classPath(name) })),
    ...queues.map(({ name, class: within }): Place => ({
      kind: "Queue",
      name,
      within,
      href: queuePath(name),
    })),
  ];
  return { places, isFetching, isError };
}
