import clsx from "clsx";
import type { ReactNode } from "react";
import { PlainLink } from "@/components/ui/link";
import type { Edition } from "@/lib/incidents/editions";
import type { Incident } from "@/lib/incidents/incident";

function explanation({ revisions, edited_at }: Incident, edition: Edition): string {
  const latest = revisions.at(-1);
  if (edition === "draft") return "Worked out from the logs as they are now. Freeze it before you cite it.";
  if (edition !== latest?.number) return `Superseded by revision ${latest?.number}.`;
  if (edited_at > latest.frozen_at) return "Frozen. The draft has edits that are not in it.";
  return "Frozen: late logs, new prices and retention do not change it. Its links lead to live data.";
}

/** The revisions and the draft, and what the one shown is. */
export function Editions({ incident, edition }: { incident: Incident; edition: Edition }): ReactNode {
  const editions: Edition[] = [...incident.revisions.map(({ number }) => number), "draft"];
  return (
    <nav aria-label="Revisions" className="flex flex-wrap items-center gap-x-4 gap-y-2 print:hidden">
      <div className="flex flex-wrap gap-0.5 rounded-lg bg-sunken p-0.5">
        {editions.map((each) => (
          <PlainLink
            key={each}
            href={`/incidents/${incident.id}?revision=${each}`}
            aria-current={each === edition && "page"}
            className={clsx(
              "rounded-md px-2.5 py-1 font-medium",
              each === edition ? "bg-surface shadow-sm" : "text-muted hover:text-ink",
            )}
          >
            {each === "draft" ? "Draft" : `Revision ${each}`}
          </PlainLink>
        ))}
      </div>
      <p className="text-muted">{explanation(incident, edition)}</p>
    </nav>
  );
}
