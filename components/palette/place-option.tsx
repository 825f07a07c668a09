import { ArrowRight, Hash, Layers, Rows3 } from "lucide-react";
import { useEffect, useRef } from "react";
import type { Place } from "./find-places";

const ICONS = { Section: ArrowRight, Class: Layers, Queue: Rows3, Task: Hash };

interface Props {
  id: string;
  place: Place;
  isChosen: boolean;
  onPoint: () => void;
  onClick: () => void;
}

export function PlaceOption({ id, place, isChosen, onPoint, onClick }: Props) {
  const option = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isChosen) {
      option.current?.scrollIntoView({ block: "nearest" });
    }
  }, [isChosen]);

  const { kind, name, within } = place;
  const Icon = ICONS[kind];
  return (
    <li
      ref={option}
      id={id}
      role="option"
      aria-selected={isChosen}
      // Not on entering, which a list that scrolls under a resting pointer would set off.
      onPointerMove={(event) => event.pointerType === "mouse" && onPoint()}
      onClick={onClick}
      className="flex min-h-10 cursor-pointer items-center gap-2.5 rounded-lg px-2.5 py-1.5 -outline-offset-1 outline-accent/40 aria-selected:bg-accent-wash aria-selected:outline"
    >
      <Icon aria-hidden className="size-4 shrink-0 text-muted" />
      <span className="min-w-0 flex-1 font-medium wrap-anywhere">
        <bdi>{name}</bdi>
      </span>{" "}
      <span className="max-w-2/5 truncate text-xs text-muted">
        {kind}
        {within && ` in ${within}`}
      </span>
    </li>
  );
}
