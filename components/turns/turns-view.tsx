import { Download } from "lucide-react";
import { type ReactNode, Suspense } from "react";
import { TimeChart } from "@/components/charts/time-chart";
import { outcomeColor } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Verdict } from "@/components/ui/verdict";
import { apiPart, hrefOf } from "@/components/view/address";
import { NoTurns } from "@/components/view/no-turns";
import type { View } from "@/components/view/view";
import { FINDING_PARAMETERS, readFindingTurns } from "@/lib/findings/finding-turns";
import { truncation } from "@/lib/queries/truncation";
import { EXACT_FIELDS, readTurnSearch, TURN_KINDS, TURN_PARAMETERS } from "@/lib/queries/turn-search";
import { countTurns, listTurns } from "@/lib/queries/turns";
import { OUTCOMES } from "@/lib/records/outcome";
import { counted, listed } from "@/lib/text/figures";
import { FindTurn } from "./find-turn";
import { TurnTable } from "./turn-table";

const PAGE_SIZE = 50;

/** What narrows the list beyond the shared filters. */
export const SEARCH_PARAMETERS = [...TURN_PARAMETERS.filter((name) => name !== "cursor"), ...FINDING_PARAMETERS];

const matching = (turns: number): string => counted(turns, "turn matches", "turns match");

export async function turnsView(view: View): Promise<ReactNode> {
  const { data, selection, query, period } = view;
  const search = { ...readTurnSearch(query), sets: await readFindingTurns(view.app, query, selection) };
  // Only the shared filters can be counted from rollups.
  const countable = !SEARCH_PARAMETERS.some((name) => query.has(name));
  const [{ turns, next }, volume, axis] = await Promise.all([
    listTurns(data, selection, search, query.has("limit") ? view.limit : PAGE_SIZE),
    countable ? truncation(data, selection, { ...view.split, groupBy: [] }) : undefined,
    view.axis(),
  ]);
  const finder = <FindTurn fields={EXACT_FIELDS} />;
  if (turns.length === 0) {
    return (
      <>
        <NoTurns view={view} sought={search.exact?.[0]} isNarrowed={!countable} />
        {data.days.length > 0 && finder}
      </>
    );
  }

  const total = volume?.total.turns ?? (next || search.after ? undefined : turns.length);
  const kinds = search.only?.length ? ` (${listed(search.only.map((kind) => TURN_KINDS[kind]))})` : "";
  const exported = (format: string): string =>
    hrefOf("/api/v1/turns", apiPart(query), { format, cursor: null, limit: null });
  const downloads = ["csv", "ndjson"].map((format) => (
    <ButtonLink key={format} href={exported(format)} download>
      <Download size={14} />
      <span className="sr-only">Export all as </span>
      {format.toUpperCase()}
    </ButtonLink>
  ));

  return (
    <>
      <Verdict tone="info">
        {total === undefined ? (
          <Suspense fallback={`At least ${matching(turns.length)}`}>
            {countTurns(data, selection, search).then(matching)}
          </Suspense>
        ) : (
          matching(total)
        )}
        {kinds} {period}.
      </Verdict>
      {volume && (
        <Card title="Turns over time">
          <TimeChart
            label="Turns by outcome over time"
            axis={axis}
            unit="count"
            height={140}
            series={OUTCOMES.filter((outcome) => volume.total.outcomes[outcome] > 0).map((outcome) => ({
              label: outcome.replace("_", " "),
              color: outcomeColor(outcome),
              values: volume.total.series?.map((bucket) => bucket.outcomes[outcome]) ?? [],
            }))}
          />
        </Card>
      )}
      <Card
        title="Newest first"
        actions={
          <>
            {finder}
            {downloads}
          </>
        }
      >
        <TurnTable view={view} turns={turns} label="Turns" />
        {(next || search.after) && (
          <nav aria-label="More turns" className="flex justify-end gap-2">
            {search.after && <ButtonLink href={view.here({ cursor: null })}>Newest</ButtonLink>}
            {next && <ButtonLink href={view.here({ cursor: next })}>Older</ButtonLink>}
          </nav>
        )}
      </Card>
    </>
  );
}
