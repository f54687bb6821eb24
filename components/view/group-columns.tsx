import type { ReactNode } from "react";
import { QuietLink, TextLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import type { Column } from "@/components/ui/table";
import type { Group } from "@/lib/queries/breakdown";
import { HIGHEST_LIMIT } from "@/lib/queries/parameters";
import { count } from "@/lib/text/figures";
import { capitalised } from "@/lib/text/units";
import type { View } from "./view";

export function groupKey({ group }: { group: Group }): string {
  return JSON.stringify(group);
}

/** "gpt-4o", or "route gateway" where the value alone would not say what it is. */
export function groupName(group: Group): string {
  const named = ([name, value]: [string, Group["model"]]): string =>
    !value ? `no ${name}` : name === "model" ? value : `${name} ${value}`;
  return Object.entries(group).map(named).join(", ");
}

/** A table's first columns. A name narrows the page to its turns. */
export function groupColumns(view: View): Column<{ group: Group }>[] {
  return view.groupBy.map((name) => ({
    header: name.startsWith("tag.") ? name : capitalised(name.replace("_", " ")),
    cell: ({ group }) => (
      <span className="block min-w-24">
        <QuietLink href={view.here({ [name]: group[name] ?? "" })}>
          <Name>{group[name]}</Name>
        </QuietLink>
      </span>
    ),
  }));
}

/** Says that rows were left off, if they were. */
export function MoreRows({ view, more }: { view: View; more: boolean }): ReactNode {
  if (!more) return null;
  return (
    <p className="text-muted">
      Only the first {count(view.limit)} are listed; totals cover them all.{" "}
      {view.limit < HIGHEST_LIMIT && (
        <TextLink href={view.here({ limit: String(Math.min(5 * view.limit, HIGHEST_LIMIT)) })}>Show more</TextLink>
      )}
    </p>
  );
}
