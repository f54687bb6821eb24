import type { ReactNode } from "react";
import { Amount } from "@/components/cost/amount";
import { TextLink } from "@/components/ui/link";
import { Stat, Stats } from "@/components/ui/stat";
import { Verdict } from "@/components/ui/verdict";
import { share } from "@/lib/queries/breakdown";
import type { Bill } from "@/lib/statement/compare";
import type { Statement } from "@/lib/statement/statement";
import { counted, dollars, listed, percent, UNKNOWN } from "@/lib/text/figures";
import { costText } from "@/lib/text/spend";
import { hedge, listPartedDays, nameDays, rangeOf, type Shown, shortMonth } from "./wording";

const MOST_PROVIDERS_NAMED = 3;

const sumOver = (bills: readonly Bill[], of: (bill: Bill) => number | null): number =>
  bills.reduce((sum, bill) => sum + (of(bill) ?? 0), 0);

/** Null where no turn that the bills cover has a price. */
function sumExplained(bills: readonly Bill[]): number | null {
  return bills.every((bill) => bill.explained_usd === null) ? null : sumOver(bills, (bill) => bill.explained_usd);
}

function nameProviders(bills: readonly Bill[]): string {
  return bills.length > MOST_PROVIDERS_NAMED
    ? counted(bills.length, "provider")
    : listed(bills.map(({ provider }) => provider));
}

function describeParting(bill: Bill): string {
  const days = listPartedDays(bill);
  const gap = bill.difference_usd ?? 0;
  if (days.length > 0) return `The logs and ${bill.provider} part on ${nameDays(days)}.`;
  return `The logs hold ${dollars(Math.abs(gap))} ${gap > 0 ? "less" : "more"} than ${bill.provider} billed.`;
}

function CutNote({ view, statement: { bills_cut_by: cutBy } }: Omit<Shown, "before">): ReactNode {
  if (cutBy.length === 0) return null;
  return (
    <>
      Bills that cannot be cut by {listed(cutBy)} are left out.{" "}
      <TextLink className="print:hidden" href={view.here(Object.fromEntries(cutBy.map((name) => [name, null])))}>
        Show them without {cutBy.length === 1 ? "that filter" : "those filters"}
      </TextLink>
    </>
  );
}

export function StatementVerdict({ view, statement }: Shown): ReactNode {
  const { total, bills, bills_cut_by } = statement;
  const month = shortMonth(view.span, view.tz);
  const cut = <CutNote view={view} statement={statement} />;
  const spent =
    total.turns === 0
      ? `No turn was logged in ${month}.`
      : total.cost_usd === null
        ? `The cost of ${counted(total.turns, "turn")} in ${month} is unknown, since none can be priced.`
        : `${counted(total.turns, "turn")} cost ${costText(total)} in ${month}.`;
  if (bills.length === 0) {
    return (
      <Verdict
        tone={total.turns === 0 || total.cost_usd === null ? "blind" : "info"}
        detail={bills_cut_by.length > 0 ? cut : "There is no provider’s bill to check this against."}
      >
        {spent}
      </Verdict>
    );
  }

  const billed = `the ${dollars(total.billed_usd)} that ${nameProviders(bills)} billed`;
  const explained = sumExplained(bills);
  const parted = bills.filter((bill) => bill.parts || listPartedDays(bill).length > 0);
  const isBlind = bills.some((bill) => bill.explained_usd === null);
  const unchecked = sumOver(bills, ({ logged }) => logged.turns) < total.turns;
  const sentences = [
    ...parted.slice(0, MOST_PROVIDERS_NAMED).map(describeParting),
    total.turns > 0 && total.cost_usd !== null ? `In all, ${spent}` : spent,
    unchecked && "Some of them are on no bill so far.",
  ];
  const detail = (
    <>
      {sentences.filter(Boolean).join(" ")} {cut}
    </>
  );
  return (
    <Verdict tone={parted.length > 0 ? "warning" : isBlind ? "blind" : unchecked ? "info" : "good"} detail={detail}>
      {explained === null
        ? `The logs cannot explain ${billed}, since none of those turns has a price.`
        : total.billed_usd === 0
          ? `Nothing was billed by ${nameProviders(bills)}.`
          : `The logs explain ${hedge(bills)}${percent(share(explained, total.billed_usd ?? 0))} of ${billed}.`}
    </Verdict>
  );
}

function describeBilled({ bills, bills_cut_by }: Statement): string {
  if (bills.length > 0) return `by ${nameProviders(bills)}`;
  return bills_cut_by.length > 0 ? "not known for this filter" : "no bill yet";
}

export function StatementStats({ view, statement, before }: Shown): ReactNode {
  const { total, bills } = statement;
  const explained = sumExplained(bills);
  return (
    <Stats>
      <Stat
        label={`Logged in ${shortMonth(view.span, view.tz)}`}
        value={<Amount>{costText(total)}</Amount>}
        detail={counted(total.turns, "turn")}
        href={total.turns > 0 && view.link("/turns")}
      />
      <Stat
        label={`Logged in ${shortMonth(before, view.tz)}`}
        value={total.previous.turns === 0 ? UNKNOWN : <Amount>{costText(total.previous)}</Amount>}
        detail={total.previous.turns === 0 ? "no turns" : counted(total.previous.turns, "turn")}
        href={total.previous.turns > 0 && view.link("/turns", rangeOf(before))}
      />
      <Stat label="Billed" value={dollars(total.billed_usd)} detail={describeBilled(statement)} />
      <Stat
        label="Not explained"
        value={dollars(
          explained === null ? null : Math.max(0, Number(((total.billed_usd ?? 0) - explained).toFixed(9))),
        )}
        detail={hedge(bills) ? "at most: some turns lack a price" : "billed, and not in the logs"}
      />
    </Stats>
  );
}
