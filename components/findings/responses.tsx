import type { ReactNode } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { ButtonLink } from "@/components/ui/button";
import { Field, Input, Select } from "@/components/ui/form";
import { Popover } from "@/components/ui/popover";
import { hrefOf } from "@/components/view/address";
import type { View } from "@/components/view/view";
import { KIND_NAMES } from "@/lib/findings/kinds";
import type { Located } from "@/lib/findings/respond";
import type { Problem } from "@/lib/findings/types";
import { incidentFilters } from "@/lib/incidents/input";
import { counted, listed } from "@/lib/text/figures";
import { iso } from "@/lib/time/units";
import { spanEpisodes } from "./impact-stats";
import { actionPath, coverAll } from "./links";

const LENGTHS = { "1h": "1 hour", "8h": "8 hours", "1d": "1 day", "7d": "7 days", "30d": "30 days", "": "For good" };

/** An incident about the whole problem, from whichever of its findings it is opened. */
function incidentHref(view: View, { head, findings, onset, episodes, live }: Problem): string {
  // Changing the model is a common fix, and the turns after it must stay in scope.
  const {
    model: _model,
    provider: _provider,
    version: _version,
    ...filters
  } = incidentFilters(coverAll(findings.map(({ place }) => place)));
  const { service = [], route = [] } = filters;
  const where = [listed(service), ...(service.length === 1 && route.length === 1 ? route : [])].filter(Boolean);
  const whole = spanEpisodes(episodes);
  return hrefOf("/incidents/new", new URLSearchParams(), {
    title: `${KIND_NAMES[head.kind]} on ${where.join("/") || "many services"}`,
    from: iso(Math.min(whole.from, Date.parse(onset.at ?? head.first_seen))),
    // An incident with no end is ongoing.
    to: live ? null : iso(Math.max(view.span.to, whole.to)),
    tz: view.query.get("tz"),
    ...filters,
  });
}

/** Acknowledge, mute, or open an incident. */
export function Responses({ view, located }: { view: View; located: Located }): ReactNode {
  const { finding, problem, covered } = located;
  const { state } = finding === problem.head ? problem : finding;
  const [acknowledge, mute] = [actionPath(view, finding.id, "acknowledge"), actionPath(view, finding.id, "mute")];
  return (
    <div className="flex flex-wrap items-start gap-2">
      {state === "open" && <ApiForm method="POST" path={acknowledge} submit="Acknowledge" variant="primary" />}
      {state === "acknowledged" && <ApiForm method="DELETE" path={acknowledge} submit="Unacknowledge" />}
      {finding.mute ? (
        <ApiForm method="DELETE" path={mute} submit="Unmute" />
      ) : (
        <Popover name="Mute this finding" label="Mute">
          <ApiForm
            method="POST"
            path={mute}
            submit="Mute it"
            variant="primary"
            className="flex w-72 max-w-full flex-col gap-3 p-2"
          >
            <Field label="Reason">
              <Input name="reason" required maxLength={500} placeholder="The limit is deliberate" />
            </Field>
            <Field label="For how long">
              <Select name="for" defaultValue="1d">
                {Object.entries(LENGTHS).map(([value, label]) => (
                  <option key={value} value={value}>
                    {label}
                  </option>
                ))}
              </Select>
            </Field>
            {covered.length > 1 && (
              <p className="text-muted text-xs">This mutes all {counted(covered.length, "finding")} of the problem.</p>
            )}
          </ApiForm>
        </Popover>
      )}
      <ButtonLink href={incidentHref(view, problem)}>Open an incident</ButtonLink>
    </div>
  );
}
