import type { ReactNode } from "react";
import { REST_COLOR } from "@/components/charts/chart-parts";
import { Meter } from "@/components/charts/meter";
import { outcomeColor } from "@/components/ui/badge";
import { Card, Nothing } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { QuietLink } from "@/components/ui/link";
import { type Changes, hrefOf } from "@/components/view/address";
import type { View } from "@/components/view/view";
import { readFindingTurns } from "@/lib/findings/finding-turns";
import type { Selection } from "@/lib/queries/dataset";
import { type Explanation, explain } from "@/lib/queries/explain/explain";
import type { Difference } from "@/lib/queries/explain/rank";
import { isDimension } from "@/lib/records/dimensions";
import { BROKEN_OUTCOMES, OUTCOMES, type Outcome, UNANSWERED_OUTCOMES } from "@/lib/records/outcome";
import { count, counted, percent } from "@/lib/text/figures";
import { iso, NO_END } from "@/lib/time/units";

const TITLE = "What is different about the bad turns?";
const MOST_SHOWN = 5;
const FEW_BAD_TURNS = 10;

const LIMIT_NAMES: Partial<Record<string, string>> = { max_output_tokens: "cap", context_window: "window" };
const EITHER = new Intl.ListFormat("en-GB", { type: "disjunction" });

interface ExplainProps {
  view: Pick<View, "app" | "data" | "selection" | "tz">;
  /** The turns to compare, if not the page's. */
  selection?: Selection;
  /** Those of the bad turns. By default the selection's `outcome` filter, or else the broken ones. */
  outcomes?: readonly Outcome[];
  /** A finding's `turn_search`. The bad turns are then exactly its own, whatever their outcome. */
  finding?: Record<string, string[]>;
  className?: string;
}

/** "tag.lang=zh", "cap 1,500" or "no cap". */
function labelOf({ field, value }: Difference): string {
  const limit = LIMIT_NAMES[field];
  if (value === null) return `no ${limit ?? field}`;
  return limit ? `${limit} ${count(Number(value))}` : `${field}=${value}`;
}

function Strongest({ first, all, verb }: { first: Difference; all: Explanation; verb: string }): ReactNode {
  const turnsWith = first.bad_turns + first.rest_turns;
  const rateWithout = (all.bad_turns - first.bad_turns) / (all.bad_turns + all.rest_turns - turnsWith);
  return (
    <p className="wrap-anywhere text-pretty text-base">
      <strong className="font-semibold">
        <bdi>{labelOf(first)}</bdi>
      </strong>{" "}
      sets them apart most: {percent(first.bad_turns / turnsWith)} of its turns {verb}, against {percent(rateWithout)}{" "}
      of the others.
    </p>
  );
}

interface SideProps {
  name: string;
  share: number;
  turns: number;
  color: string;
  href: string | false;
}

function Side({ name, share, turns, color, href }: SideProps): ReactNode {
  return (
    <div className="grid min-h-6 grid-cols-[4.5rem_minmax(0,1fr)_7.5rem] items-center gap-2">
      <span className="text-muted text-xs">{name}</span>
      <Meter parts={[{ share, color }]} />
      <span className="whitespace-nowrap text-right tabular-nums">
        <QuietLink href={turns > 0 && href}>
          {percent(share)} <span className="text-muted text-xs">({count(turns)})</span>
        </QuietLink>
      </span>
    </div>
  );
}

function NoDifference({ bad_turns, rest_turns }: Explanation): ReactNode {
  if (bad_turns === 0) return <Nothing>There are no bad turns to explain.</Nothing>;
  if (rest_turns === 0) return <Nothing>Every turn here is bad. Widen the filters or the range to compare.</Nothing>;
  if (bad_turns < FEW_BAD_TURNS) {
    return <Nothing>{counted(bad_turns, "bad turn is", "bad turns are")} too few to tell. Try a longer range.</Nothing>;
  }
  return (
    <Nothing>
      No field or tag sets them apart by more than chance would. Send <Code>tags</Code>, such as the language or the
      prompt's version, to compare more.
    </Nothing>
  );
}

/** The field and tag values that set the bad turns apart from the rest. It runs its own query. */
export async function Explain({
  view,
  selection = view.selection,
  finding,
  className,
  ...given
}: ExplainProps): Promise<ReactNode> {
  const { from, to, filters } = selection;
  const outcomes = given.outcomes ?? (filters.outcome as Outcome[] | undefined) ?? BROKEN_OUTCOMES;
  const judgedOnly =
    !finding && !outcomes.some((outcome) => outcome === "unknown" || UNANSWERED_OUTCOMES.includes(outcome));
  const search = Object.entries(finding ?? {}).flatMap(([name, values]) => values.map((value) => [name, value]));
  const turns = await readFindingTurns(view.app, new URLSearchParams(search), selection);
  const all = await explain(view.data, selection, { outcomes, judgedOnly, turns }, MOST_SHOWN);
  const [first] = all.differences;

  const compared: Changes = {
    ...filters,
    from: iso(from),
    to: to === NO_END ? null : iso(to),
    tz: view.tz === "UTC" ? null : view.tz,
    only: judgedOnly ? "judged" : null,
  };
  const turnsHref = ({ field, value }: Difference, side: Changes): string | false =>
    (value !== null || isDimension(field)) &&
    hrefOf("/turns", new URLSearchParams(), { ...compared, [field]: value ?? "", ...side });
  const others = OUTCOMES.filter((outcome) => !outcomes.includes(outcome));
  const kind = EITHER.format(outcomes.map((outcome) => outcome.replace("_", " ")));

  return (
    <Card
      id="explain"
      title={TITLE}
      note={`${finding ? `This finding's ${counted(all.bad_turns, "turn")}` : counted(all.bad_turns, `${kind} turn`)} against ${counted(all.rest_turns, "other")}.`}
      className={className}
    >
      {first ? (
        <>
          <Strongest first={first} all={all} verb={finding ? "are in this finding" : "went wrong"} />
          <ol aria-label="Differences, strongest first" className="divide-y border-y">
            {all.differences.map((difference) => (
              <li
                key={labelOf(difference)}
                className="grid items-center gap-x-4 py-2 sm:grid-cols-[minmax(0,2fr)_minmax(0,5fr)]"
              >
                <bdi className="wrap-anywhere font-medium">{labelOf(difference)}</bdi>
                <div>
                  <Side
                    name="of the bad"
                    share={difference.share_in_bad}
                    turns={difference.bad_turns}
                    color={outcomeColor(outcomes[0] ?? "truncated")}
                    href={turnsHref(difference, finding ?? { outcome: outcomes })}
                  />
                  <Side
                    name="of the rest"
                    share={difference.share_in_rest}
                    turns={difference.rest_turns}
                    color={REST_COLOR}
                    href={!finding && turnsHref(difference, { outcome: others })}
                  />
                </div>
              </li>
            ))}
          </ol>
          <p className="text-muted text-xs">
            Ids and gaps that chance could explain are left out. A difference shows where to look, and may only go along
            with the cause.
          </p>
        </>
      ) : (
        <NoDifference {...all} />
      )}
    </Card>
  );
}
