type Counts<Name extends string> = readonly Record<Name, number | null>[];

function extreme<Name extends string>(pick: typeof Math.max, items: Counts<Name>, name: Name): number | null {
  let best: number | null = null;
  for (const { [name]: value } of items) if (value !== null) best = pick(best ?? value, value);
  return best;
}

/** Null if no item has a value. */
export function greatest<Name extends string>(items: Counts<NoInfer<Name>>, name: Name): number | null {
  return extreme(Math.max, items, name);
}

export function least<Name extends string>(items: Counts<NoInfer<Name>>, name: Name): number | null {
  return extreme(Math.min, items, name);
}
