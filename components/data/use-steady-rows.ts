import { useState } from "react";

/** The held rows, each in its place and as fresh as can be had. */
function holdRows<Row>(held: Row[], fresh: Row[], keyOf: (row: Row) => string): Row[] {
  const freshByKey = new Map(fresh.map((row) => [keyOf(row), row]));
  return held.map((row) => freshByKey.get(keyOf(row)) ?? row);
}

/**
 * Keeps rows from moving, coming or going while a mouse is over them, or while `alsoHold` is true.
 * Spread `watchPointer` on their container. `newcomers` are the rows being held back.
 */
export function useSteadyRows<Row>(fresh: Row[], keyOf: (row: Row) => string, alsoHold = false) {
  const [isPointedAt, setPointedAt] = useState(false);
  const [held, setHeld] = useState<Row[] | null>(null);
  const isHeld = isPointedAt || alsoHold;
  if (isHeld !== (held !== null)) {
    setHeld(isHeld ? fresh : null);
  }

  const rows = held ? holdRows(held, fresh, keyOf) : fresh;
  const shown = new Set(rows.map(keyOf));
  const current = new Set(fresh.map(keyOf));
  return {
    rows,
    newcomers: fresh.filter((row) => !shown.has(keyOf(row))),
    hasLeft: (row: Row) => !current.has(keyOf(row)),
    /** For after the user's own change, which they expect to see. */
    release: () => setPointedAt(false),
    watchPointer: {
      onPointerMove: (event: { pointerType: string }) =>
        setPointedAt(event.pointerType === "mouse"),
      onPointerLeave: () => setPointedAt(false),
    },
  };
}
