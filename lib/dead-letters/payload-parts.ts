import { type Node, parseTree } from "jsonc-parser";
import { HIDDEN } from "@/lib/core/mask-credentials";

/** A value in a payload, or an object's member, whose children are its name and its value. */
export interface Part {
  node: Node;
  /** The same for parts that read the same, whatever their spacing and the order of their members. */
  look: number;
  hasMask: boolean;
  children: Part[];
}

/** Looks can be compared only between payloads that one reader has read. */
export class PartReader {
  readonly #looks = new Map<string, number>();

  read(json: string): Part {
    const visit = (node: Node): Part => {
      const children = node.children?.map(visit) ?? [];
      const text = node.type === "string" ? (node.value as string) : undefined;
      const looks = children.map(({ look }) => look);
      const content = node.children
        ? (node.type === "object" ? looks.sort() : looks).join()
        : (text ?? json.slice(node.offset, node.offset + node.length));
      const key = `${node.type} ${content}`;
      const look = this.#looks.get(key) ?? this.#looks.size;
      this.#looks.set(key, look);
      const hasMask = text?.includes(HIDDEN) ?? children.some((child) => child.hasMask);
      return { node, look, hasMask, children };
    };
    return visit(parseTree(json) ?? { type: "null", offset: 0, length: 0 });
  }
}

type Places = (number | undefined)[];

/**
 * For each item of an edited list, the place of the shown item that it is, where that is certain. An
 * item that was changed in its place is known by any value that it has kept, or by being the list's
 * only change. One that has moved as well must have kept every value that told it apart.
 */
export function pairItems(items: Part[], shown: Part[]): Places {
  const places = pairUnchanged(items, shown);
  const shownLooks = new Set(shown.map(({ look }) => look));
  const taken = new Set(places);
  const owners = ownersOfValues(shown);
  const owned = groupBy([...owners.keys()], (value) => owners.get(value));
  const changed = items.flatMap((item, index) =>
    shownLooks.has(item.look) ? [] : { item, index },
  );
  const isInPlace = hasNothingMoved(items, shown);

  function placeOf(item: Part, index: number): number | undefined {
    const resembled = resembledBy(item, owners);
    if (isInPlace && changed.length === 1 && (resembled.size === 0 || resembled.has(index))) {
      return index;
    }
    const [place] = resembled.size === 1 ? resembled : [];
    const values = new Set(valuesOf(item));
    const isCertain =
      (isInPlace && place === index) ||
      (place !== undefined && owned.get(place)?.every((value) => values.has(value)));
    return isCertain && !taken.has(place) ? place : undefined;
  }

  const guesses = changed.map(({ item, index }) => ({ index, place: placeOf(item, index) }));
  for (const [place, [only, rival]] of groupBy(guesses, ({ place }) => place)) {
    if (only && !rival) {
      places[only.index] = place;
    }
  }
  return places;
}

/**
 * For each member of an edited object, the place of the only shown one with its name: masked names can
 * be alike. A value that resembles only other members' values may have been moved here, and has none.
 */
export function pairMembers(members: Part[], shown: Part[]): Places {
  const named = groupBy([...shown.entries()], ([, member]) => nameOf(member));
  const owners = ownersOfValues(shown.map(valueOf));
  return members.map((member) => {
    const [only, rival] = named.get(nameOf(member)) ?? [];
    const resembled = [...resembledBy(valueOf(member), owners)].filter(
      (place) => shown[place]?.hasMask,
    );
    const isItself = only && !rival && (resembled.length === 0 || resembled.includes(only[0]));
    return isItself ? only[0] : undefined;
  });
}

export function nameOf(member: Part): string {
  return member.children[0]?.node.value as string;
}

function valueOf(member: Part): Part {
  return member.children[1] ?? member;
}

function hasNothingMoved(items: Part[], shown: Part[]): boolean {
  const shownLooks = new Set(shown.map(({ look }) => look));
  return (
    items.length === shown.length &&
    items.every(({ look }, index) => look === shown[index]?.look || !shownLooks.has(look))
  );
}

function resembledBy(part: Part, owners: Map<string, number | undefined>): Set<number> {
  return new Set(valuesOf(part).flatMap((value) => owners.get(value) ?? []));
}

/** Items that look alike go by their order, or else by their places if nothing in the list has moved. */
function pairUnchanged(items: Part[], shown: Part[]): Places {
  const before = groupBy([...shown.keys()], (place) => shown[place]?.look);
  const isInPlace = hasNothingMoved(items, shown);
  const after = groupBy([...items.keys()], (index) => items[index]?.look);
  // Otherwise what seems a duplicate may be another item, changed to read the same.
  const isNoneGone = shown.every(({ look, hasMask }) => !hasMask || after.has(look));

  const places: Places = [];
  for (const [look, indexes] of after) {
    const alike = before.get(look) ?? [];
    indexes.forEach((index, order) => {
      if (alike.length === indexes.length) {
        places[index] = alike[order];
      } else if (alike.length === 1 && isNoneGone) {
        places[index] = alike[0];
      } else if (alike.length > 1 && isInPlace) {
        places[index] = index;
      }
    });
  }
  return places;
}

/** The values that only one of the items has, each with that item's place. */
function ownersOfValues(items: Part[]): Map<string, number | undefined> {
  const owners = new Map<string, number | undefined>();
  items.forEach((item, place) => {
    for (const value of new Set(valuesOf(item))) {
      owners.set(value, owners.has(value) ? undefined : place);
    }
  });
  return owners;
}

/** Each plain value in a part, with the names that lead to it. A bare mask says nothing of its item. */
function valuesOf({ node, look, children }: Part, path = ""): string[] {
  if (!node.children) {
    return node.value === HIDDEN ? [] : [`${path} ${look}`];
  }
  return node.type === "property"
    ? children.slice(1).flatMap((value) => valuesOf(value, `${path} ${children[0]?.look ?? ""}`))
    : children.flatMap((child) => valuesOf(child, path));
}

function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return groups;
}
