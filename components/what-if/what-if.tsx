import type { ReactNode } from "react";
import { judgedAs } from "@/components/truncation/rates";
import { Card, Nothing } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { LandHere } from "@/components/ui/land-here";
import { TextLink } from "@/components/ui/link";
import type { View } from "@/components/view/view";
import { isFailure } from "@/lib/failure";
import { readThresholds, thresholdsFor } from "@/lib/findings/thresholds";
import type { Selection } from "@/lib/queries/dataset";
import { outputLengths } from "@/lib/queries/output-lengths";
import { wholeNumber } from "@/lib/queries/parameters";
import { truncation } from "@/lib/queries/truncation";
import { type WhatIf as Replay, whatIf } from "@/lib/queries/what-if";
import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { LARGEST_COUNT } from "@/lib/records/values";
import { count, counted } from "@/lib/text/figures";
import { CapForm, type RouteChoice } from "./cap-form";
import { CapTable } from "./cap-table";
import { costSentence, cutSentence, describeSuggestion, isCertain } from "./wording";

/** The page that shows `WhatIf` must accept these. */
export const WHAT_IF_PARAMETERS: readonly string[] = ["try_service", "try_route", "try_cap"];

const TITLE = "What if the cap were different?";
const MOST_ROUTES = 200;
const MULTIPLES = [0.5, 1, 2, 4, 8];

/** Those with judged turns, the worst first. */
async function routesOf(view: View, selection: Selection): Promise<RouteChoice[]> {
  const split = { groupBy: ["service", "route"] as const, limit: MOST_ROUTES, worstFirst: true };
  const { rows } = await truncation(view.data, selection, split);
  return rows
    .filter((row) => row.judged > 0)
    .map(({ group }) => ({ service: group.service ?? "", route: group.route ?? "" }));
}

function Grounds({ replay, cutHref }: { replay: Replay; cutHref: string }): ReactNode {
  const { cut_turns, cut_by_other_limits: stuck, turns_without_output_tokens: unmeasured } = replay;
  const isEstimated = [...replay.caps, replay.suggested].some((row) => row?.cut_share.interval && !isCertain(row));
  const cutTurns = <TextLink href={cutHref}>{counted(cut_turns, "cut turn")}</TextLink>;
  return (
    <div className="grid max-w-4xl gap-2 text-pretty text-muted">
      {stuck > 0 && (
        <p>
          <strong className="font-medium text-ink">Cut under any cap. </strong>
          Of the {cutTurns}, {count(stuck)} met the context window, a gateway's limit or another that no cap lifts. They
          count as cut in every row.
        </p>
      )}
      <p>
        <strong className="font-medium text-ink">
          {isEstimated ? "How it is estimated. " : "What cannot be known. "}
        </strong>
        {cut_turns > stuck && (
          <>
            A reply that met its cap shows only the least that it needed, so the {cutTurns} leave{" "}
            {isEstimated
              ? "wide bounds. The share between them comes from turns of the same route and model that ran under a higher cap, and has its 95% interval beneath it."
              : "only bounds."}{" "}
            Retries that a cap would spare are not taken off the cost.{" "}
          </>
        )}
        A model that sizes its thinking by the cap may write more or less than it did here.
        {unmeasured > 0 && (
          <>
            {" "}
            {counted(unmeasured, "turn is", "turns are")} left out for want of <Code>output_tokens</Code>.
          </>
        )}
      </p>
    </div>
  );
}

async function replayOf(view: View, className: string | undefined): Promise<ReactNode> {
  const { data, query } = view;
  const askedCap = wholeNumber(query, "try_cap", 1, LARGEST_COUNT);
  // A cap acts on all of a route's turns, so a filter on how they ended would skew every share.
  const unskewed = { ...view.selection.filters, outcome: undefined, stop_reason: undefined };
  const routes = await routesOf(view, { ...view.selection, filters: unskewed });
  const isAsked = ({ service, route }: RouteChoice): boolean =>
    service === query.get("try_service") && route === (query.get("try_route") ?? "");
  const chosen = Math.max(0, routes.findIndex(isAsked));
  const place = routes[chosen];
  if (!place) return null;

  const selection = { ...view.selection, filters: { ...unskewed, service: [place.service], route: [place.route] } };
  const [lengths, limits] = await Promise.all([outputLengths(data, selection), readThresholds(view.app.settings)]);
  const capAt = (multiple: number, inUse: number | null): number =>
    Math.min(Math.max(Math.round(multiple * (inUse ?? lengths.caps[0]?.longest ?? 0)), 1), LARGEST_COUNT);
  const replay = await whatIf(data, selection, {
    caps: (inUse) => [...new Set([...MULTIPLES.map((each) => capAt(each, inUse)), askedCap ?? []].flat())],
    threshold: thresholdsFor(limits, place.service).truncation_rate,
    limits,
  });
  const tried = replay.caps.find(({ cap }) => cap === askedCap);
  const [verdict, grounds] = describeSuggestion(replay);
  const offered = askedCap ?? replay.suggested_cap ?? capAt(2, replay.cap_in_use);

  return (
    <Card
      id="what-if"
      title={TITLE}
      note={`One route's judged turns ${view.period}, ${lengths.caps.length > 1 ? "which were sent with several output caps, replayed under one" : "replayed under another output cap"}.`}
      actions={<CapForm routes={routes} chosen={chosen} cap={offered} highestCap={LARGEST_COUNT} />}
      className={className}
    >
      <LandHere id="what-if" />
      {replay.turns > 0 ? (
        <>
          <div role="status" className="grid max-w-4xl gap-2 text-pretty text-base">
            <p>
              <strong className="font-semibold">{verdict}</strong> {grounds}
            </p>
            {tried && (
              <p>
                <strong className="font-semibold">{cutSentence(replay, tried)}</strong> {costSentence(replay, tried)}
              </p>
            )}
          </div>
          <CapTable replay={replay} tried={askedCap} />
          <Grounds
            replay={replay}
            cutHref={view.link("/turns", { ...place, ...judgedAs(...CUT_OUTCOMES), output_tokens: "0.." })}
          />
        </>
      ) : (
        <Nothing>
          Send <Code>output_tokens</Code> on this route to try a cap.
        </Nothing>
      )}
    </Card>
  );
}

/** Lets the reader try an output cap on a route. It runs its own queries, and a bad cap costs only this card. */
export async function WhatIf({ view, className }: { view: View; className?: string }): Promise<ReactNode> {
  try {
    return await replayOf(view, className);
  } catch (error) {
    if (!isFailure(error) || error.status !== 400) throw error;
    return (
      <Card id="what-if" title={TITLE} className={className}>
        <Nothing>
          {error.message}. <TextLink href={view.here({ try_cap: null })}>Start again</TextLink>
        </Nothing>
      </Card>
    );
  }
}
