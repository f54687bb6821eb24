import type { ReactNode } from "react";
import { Legend } from "@/components/charts/chart-parts";
import { Meter } from "@/components/charts/meter";
import { judgedAs } from "@/components/truncation/rates";
import { Badge, outcomeColor } from "@/components/ui/badge";
import { Card, Nothing } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { TextLink } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/table";
import type { View } from "@/components/view/view";
import { isFailure } from "@/lib/failure";
import { spend } from "@/lib/queries/cost";
import type { Selection } from "@/lib/queries/dataset";
import { outputLengths } from "@/lib/queries/output-lengths";
import { wholeNumber } from "@/lib/queries/parameters";
import { truncation } from "@/lib/queries/truncation";
import { type CapEffect, type WhatIf as Replay, whatIf } from "@/lib/queries/what-if";
import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { LARGEST_COUNT } from "@/lib/records/values";
import { count, counted } from "@/lib/text/figures";
import { costText } from "@/lib/text/spend";
import { CapForm, type RouteChoice } from "./cap-form";
import { between, costChangeText, costSentence, cutSentence, cutShareText } from "./wording";

/** The page that shows `WhatIf` must accept these. */
export const WHAT_IF_PARAMETERS: readonly string[] = ["try_service", "try_route", "try_cap"];

const TITLE = "What if the cap were different?";
const MOST_ROUTES = 200;
const MULTIPLES = [0.5, 1, 2, 4, 8];

const SURE = { label: "would be cut", color: outcomeColor("truncated") };
const UNSURE = { label: "cannot be known", color: outcomeColor("unknown") };

/** Those with judged turns, the worst first. */
async function routesOf(view: View, selection: Selection): Promise<RouteChoice[]> {
  const split = { groupBy: ["service", "route"] as const, limit: MOST_ROUTES, worstFirst: true };
  const { rows } = await truncation(view.data, selection, split);
  return rows
    .filter((row) => row.judged > 0)
    .map(({ group }) => ({ service: group.service ?? "", route: group.route ?? "" }));
}

function columnsOf(replay: Replay, tried: number, sent: number | null): Column<CapEffect>[] {
  const widest = Math.max(...replay.caps.map(({ cut_turns }) => cut_turns.most), 1);
  return [
    {
      header: "Cap",
      cell: ({ cap }) => (
        <span className="flex flex-wrap items-center gap-x-2">
          <span className={cap === tried ? "font-semibold" : undefined}>{count(cap)}</span>
          {cap === sent && <Badge>in use</Badge>}
          {cap === tried && cap !== sent && <Badge>tried</Badge>}
        </span>
      ),
    },
    {
      header: "Compared",
      wide: true,
      cell: ({ cut_turns: { least, most } }) => (
        <Meter
          className="w-full min-w-56"
          parts={[
            { share: least / widest, color: SURE.color },
            { share: (most - least) / widest, color: UNSURE.color },
          ]}
        />
      ),
    },
    { header: "Share cut", numeric: true, cell: cutShareText },
    {
      header: "Turns cut",
      numeric: true,
      wide: true,
      cell: ({ cut_turns }) => between(count(cut_turns.least), count(cut_turns.most)),
    },
    ...(replay.free_turns > 0 ? [{ header: "Free turns' cost", numeric: true, cell: costChangeText }] : []),
  ];
}

function Unknowns({ replay, cutHref }: { replay: Replay; cutHref: string }): ReactNode {
  return (
    <p className="text-muted">
      <strong className="font-medium text-ink">What cannot be known. </strong>
      {replay.cut_turns > 0 && (
        <>
          The <TextLink href={cutHref}>{counted(replay.cut_turns, "cut turn")}</TextLink> show only the least that they
          needed: under a higher cap each might end a token later, or run into that cap too. Retries that it would spare
          are not taken off the cost.{" "}
        </>
      )}
      A model that sizes its thinking by the cap may write more or less than it did here.
      {replay.turns_without_output_tokens > 0 && (
        <>
          {" "}
          {counted(replay.turns_without_output_tokens, "turn is", "turns are")} left out for want of{" "}
          <Code>output_tokens</Code>.
        </>
      )}
    </p>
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
  const [lengths, spent] = await Promise.all([
    outputLengths(data, selection),
    spend(data, selection, { groupBy: ["service"], limit: 1 }),
  ]);
  const { cap: sent = null, longest = 0 } = lengths.caps[0] ?? {};
  const capAt = (multiple: number): number =>
    Math.min(Math.max(Math.round(multiple * (sent ?? longest)), 1), LARGEST_COUNT);
  const tried = askedCap ?? capAt(2);
  const replay = await whatIf(
    data,
    selection,
    [...new Set([...MULTIPLES.map(capAt), tried])].sort((a, b) => a - b),
  );
  const effect = replay.caps.find(({ cap }) => cap === tried);

  return (
    <Card
      id="what-if"
      title={TITLE}
      note={`One route's judged turns ${view.period}, ${lengths.caps.length > 1 ? "which were sent with several output caps, replayed under one" : "replayed under another output cap"}.`}
      actions={<CapForm routes={routes} chosen={chosen} cap={tried} highestCap={LARGEST_COUNT} />}
      className={className}
    >
      {effect && replay.turns > 0 ? (
        <>
          <p role="status" className="text-pretty text-base">
            <strong className="font-semibold">{cutSentence(replay, effect)}</strong>{" "}
            {costSentence(replay, effect, costText(spent.total.free))}
          </p>
          <Table
            label="Caps compared"
            columns={columnsOf(replay, tried, sent)}
            rows={replay.caps}
            keyOf={({ cap }) => String(cap)}
          />
          <div className="max-md:hidden">
            <Legend series={[SURE, UNSURE]} />
          </div>
          <Unknowns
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
