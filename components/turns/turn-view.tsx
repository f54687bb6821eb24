import type { ReactNode } from "react";
import { sessionHref } from "@/components/sessions/href";
import { Card } from "@/components/ui/card";
import { type Fact, Facts } from "@/components/ui/facts";
import { QuietLink, TextLink } from "@/components/ui/link";
import type { Tone } from "@/components/ui/tone";
import { Verdict } from "@/components/ui/verdict";
import type { View } from "@/components/view/view";
import { Failure } from "@/lib/failure";
import { LISTED_FIELDS, type ListedTurn } from "@/lib/queries/listed-turn";
import { expectation, single } from "@/lib/queries/parameters";
import { listTurns } from "@/lib/queries/turns";
import { isDimension } from "@/lib/records/dimensions";
import { BROKEN_OUTCOMES, classify, DELIVERED_OUTCOMES, type OutcomeFacts, whyUnjudged } from "@/lib/records/outcome";
import { count, decimal } from "@/lib/text/figures";
import { fullTime } from "@/lib/text/times";
import { HOUR } from "@/lib/time/units";
import { PriceCard } from "./price-card";
import { TurnTable } from "./turn-table";

const DECIDING = [
  "stop_reason",
  "output_tokens",
  "max_output_tokens",
  "reasoning_tokens",
  "text_length",
  "tool_calls",
] as const;
const MOST_CALLS = 50;

function toneOf({ outcome, judged }: ListedTurn): Tone {
  if (DELIVERED_OUTCOMES.includes(outcome)) return "good";
  if (judged && BROKEN_OUTCOMES.includes(outcome)) return "critical";
  if (outcome === "unknown") return "blind";
  return outcome === "suspect" || outcome === "error" ? "warning" : "info";
}

function shown(value: unknown): string {
  if (typeof value !== "number") return String(value);
  return Number.isInteger(value) ? count(value) : decimal(value);
}

function storedFacts(view: View, turn: ListedTurn): Fact[] {
  const fields = LISTED_FIELDS.filter((field) => field !== "tags" && field !== "extra_usage").map(
    (field): [string, unknown] => [field, turn[field]],
  );
  const tags = Object.entries(turn.tags).map(([name, value]): [string, unknown] => [`tag.${name}`, value]);
  return [...fields, ...Object.entries(turn.extra_usage), ...tags]
    .filter(([, value]) => value !== null)
    .map(([name, value]) => {
      const searchable = isDimension(name) || name === "request_id" || name === "trace_id";
      return [
        name,
        <QuietLink key={name} href={searchable && view.link("/turns", { [name]: String(value) })}>
          {shown(value)}
        </QuietLink>,
      ];
    });
}

export async function turnView(view: View): Promise<ReactNode> {
  const [at = "", service = "", id = ""] = ["at", "of", "id"].map((name) => single(view.query, name));
  const ts = Date.parse(at);
  if (Number.isNaN(ts)) throw expectation("at", "the turn's time", at);
  const filters = { service: [service] };
  const [turn] = (
    await listTurns(view.data, { from: ts, to: ts + 1, filters }, { exact: [["id", id]], only: ["with_readings"] }, 1)
  ).turns;
  if (!turn) throw new Failure(404, "No such turn is stored.");

  const nearby = { from: ts - HOUR, to: ts + HOUR, filters };
  const action = turn.request_id
    ? await listTurns(view.data, nearby, { exact: [["request_id", turn.request_id]] }, MOST_CALLS)
    : undefined;
  const facts: OutcomeFacts = Object.fromEntries(Object.entries(turn).filter(([, value]) => value !== null));
  const unjudged = whyUnjudged(facts, turn.outcome);
  const where = `${turn.model ?? turn.service}, ${fullTime(turn.ts, view.tz)} ${view.tz}.`;
  const stored = storedFacts(view, turn);
  const half = Math.ceil(stored.length / 2);

  return (
    <>
      {turn.type === "context" ? (
        <Verdict tone="info" detail={`${where} Only the Windows page counts it.`}>
          This is a reading of the context: {count(turn.input_tokens)} of {count(turn.context_window)} tokens.
        </Verdict>
      ) : (
        <>
          <Verdict
            tone={toneOf(turn)}
            detail={`${where}${unjudged ? ` It stays out of the rates, because ${unjudged}.` : ""}`}
          >
            {classify(facts).because}
          </Verdict>
          <div className="grid gap-4 lg:grid-cols-2">
            <Card title={`Why its outcome is ${turn.outcome.replace("_", " ")}`}>
              <Facts
                facts={[
                  ...DECIDING.map(
                    (field): Fact => [
                      field,
                      turn[field] === null ? (
                        <span key={field} className="text-muted">
                          not sent
                        </span>
                      ) : (
                        shown(turn[field])
                      ),
                    ],
                  ),
                  turn.error !== null && ["error", turn.error],
                ]}
              />
            </Card>
            <PriceCard turn={turn} prices={view.data.prices} />
          </div>
        </>
      )}
      {action && action.turns.length > 1 && (
        <Card
          title="Calls for the same user action"
          note="Those with this request_id within an hour of it, newest first."
        >
          <TurnTable view={view} turns={action.turns} label="Calls of this action" />
        </Card>
      )}
      <Card
        title="All that is stored"
        note="Prompts and replies are never kept."
        actions={
          turn.session && <TextLink href={sessionHref(view, { service, session: turn.session })}>Its session</TextLink>
        }
      >
        <div className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-4 gap-y-1.5 md:grid-cols-2 md:gap-x-8 max-md:[&_dl]:contents">
          <Facts facts={stored.slice(0, half)} />
          <Facts facts={stored.slice(half)} />
        </div>
      </Card>
    </>
  );
}
