import type { ReactNode } from "react";
import { Note } from "@/components/ui/note";
import { listUnknownParameters } from "@/lib/queries/parameters";
import { listed } from "@/lib/text/figures";
import { DISPLAY_PARAMETERS } from "./address";

/** A pasted link often has some, such as `utm_source`. Takes them out of `query`, and answers a note that says so. */
export function dropStrayParameters(query: URLSearchParams, own: readonly string[]): ReactNode {
  const strays = listUnknownParameters(query, [...DISPLAY_PARAMETERS, ...own]);
  for (const name of strays) query.delete(name);
  const names = listed(strays.slice(0, 5).map((name) => `“${name.slice(0, 60)}”`));
  return strays.length > 0 && <Note>This page does not know {names} in its address, and is not narrowed by that.</Note>;
}
