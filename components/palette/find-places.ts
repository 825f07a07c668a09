import { taskPath } from "@/components/data/paths";

export interface Place {
  kind: "Section" | "Class" | "Queue" | "Task";
  name: string;
  href: string;
  /** A queue's class. */
  within?: string;
}

const HYPHENATED_ID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/;
const BARE_ID = /^([\da-f]{8})([\da-f]{4})([\da-f]{4})([\da-f]{4})([\da-f]{12})$/;

/** The places that `typed` could mean, the likeliest first. Equally likely ones keep their order. */
export function findPlaces(places: Place[], typed: string): Place[] {
  const wanted = typed.trim().toLowerCase();
  const named = places
    .flatMap((place) => {
      const rank = rankOf(place.name.toLowerCase(), wanted);
      return rank === null ? [] : [{ place, rank }];
    })
    .sort((one, other) => one.rank - other.rank)
    .map(({ place }) => place);
  const id = taskIdIn(wanted);
  if (id === undefined) {
    return named;
  }
  const task: Place = { kind: "Task", name: id, href: taskPath(id) };
  // A queue's name can hold an id too, such as a tenant's.
  return id === wanted ? [task, ...named] : [...named, task];
}

function rankOf(name: string, wanted: string): number | null {
  const words = wanted.split(/\s+/);
  if (!words.every((word) => name.includes(word))) {
    return null;
  }
  const parts = name.split(/[^\p{L}\p{N}]+/u);
  const likenesses = [
    name === wanted,
    name.startsWith(wanted),
    words.every((word) => parts.some((part) => part.startsWith(word))),
    true,
  ];
  return likenesses.indexOf(true);
}

/** An id as it gets pasted: in a link or a line of a log, broken over lines, or without hyphens. */
function taskIdIn(text: string): string | undefined {
  const joined = text.replace(/\s/g, "").replace(/^.*\/tasks\//, "");
  const bare = BARE_ID.exec(joined.replaceAll("-", ""));
  return bare ? bare.slice(1).join("-") : HYPHENATED_ID.exec(joined)?.[0];
}
