import type { ReactNode } from "react";
import { Card, Nothing } from "@/components/ui/card";
import { Verdict } from "@/components/ui/verdict";
import type { View } from "@/components/view/view";
import { may } from "@/lib/auth/roles";
import type { Incident } from "@/lib/incidents/incident";
import { incidentFilters, LONGEST_TITLE } from "@/lib/incidents/input";
import { UNSPLIT } from "@/lib/incidents/period";
import { brokenShare } from "@/lib/queries/fault-shares";
import { truncation } from "@/lib/queries/truncation";
import { count, counted, listed } from "@/lib/text/figures";
import { iso, NO_END } from "@/lib/time/units";
import { IncidentForm } from "./incident-form";

/** The form for a new incident or for `incident`, under a count of what the toolbar has selected. */
export async function IncidentEditor({ view, incident }: { view: View; incident?: Incident }): Promise<ReactNode> {
  const { selection, span, tz, query } = view;
  const filters = incidentFilters(selection.filters);
  const setAside = Object.keys(selection.filters).filter((name) => !(name in filters));
  const { total } = await truncation(view.data, { ...selection, filters }, UNSPLIT);
  const fields = {
    title: incident?.title ?? query.get("title")?.slice(0, LONGEST_TITLE) ?? "",
    summary: incident?.summary ?? "",
    from: iso(span.from),
    to: selection.to === NO_END ? null : iso(span.to),
    filters,
    tz,
  };
  return (
    <>
      <Verdict
        tone={total.turns === 0 ? "blind" : "info"}
        detail={
          setAside.length > 0
            ? `It will not filter by ${listed(setAside)}: its rates need the healthy turns too, and its report names no user.`
            : "Change the range and filters above until they hold the fault, and some time after its fix."
        }
      >
        The incident covers {counted(total.turns, "turn")} {view.period}, of which {count(brokenShare(total).part)}{" "}
        broke.
      </Verdict>
      {may(view.caller, "respond") ? (
        <Card title="Details">
          <IncidentForm stored={incident} fields={fields} end={iso(span.to)} />
        </Card>
      ) : (
        <Nothing>Only responders and admins can open or edit an incident.</Nothing>
      )}
    </>
  );
}
