import { X } from "lucide-react";
import type { ReactNode } from "react";
import { PlainLink, TextLink } from "@/components/ui/link";
import { isDimension } from "@/lib/records/dimensions";
import type { View } from "./view";

/** Everything that narrows the page, each with its way off. */
export function FilterChips({ view, parameters }: { view: View; parameters: readonly string[] }): ReactNode {
  const names = [...new Set(view.query.keys())].filter((name) => isDimension(name) || parameters.includes(name));
  if (names.length === 0) return null;
  const without = (removed: readonly string[]): string =>
    view.here(Object.fromEntries([...removed, "cursor"].map((name) => [name, null])));
  return (
    <ul aria-label="Filters" className="flex flex-wrap items-center gap-2">
      {names.map((name) => (
        <li
          key={name}
          className="flex min-w-0 items-center gap-1.5 rounded-md border border-accent/25 bg-accent-tint pl-2"
        >
          <span className="wrap-anywhere py-0.5">
            <span className="text-muted">{name} </span>
            <bdi className="font-medium">
              {view.query
                .getAll(name)
                .map((value) => value || "(none)")
                .join(", ")}
            </bdi>
          </span>
          <PlainLink
            href={without([name])}
            aria-label={`Remove the ${name} filter`}
            className="rounded-md p-1.5 text-muted hover:text-ink"
          >
            <X size={14} />
          </PlainLink>
        </li>
      ))}
      {names.length > 1 && (
        <li>
          <TextLink href={without(names)}>Clear all</TextLink>
        </li>
      )}
    </ul>
  );
}
