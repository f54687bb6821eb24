import type { ReactNode } from "react";
import { Amount } from "@/components/cost/amount";
import { Card } from "@/components/ui/card";
import { QuietLink, TextLink } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/table";
import { CountLink } from "@/components/view/count-link";
import type { View } from "@/components/view/view";
import { type Bill, type BillDay, TOLERANCE } from "@/lib/statement/compare";
import { readMonth } from "@/lib/statement/parameters";
import { count, counted, dollars, percent } from "@/lib/text/figures";
import { costText, isFloor } from "@/lib/text/spend";
import { dayAndMonth } from "@/lib/text/times";
import { DAY } from "@/lib/time/units";
import { DayBars } from "./day-bars";
import { hedge, rangeOf } from "./wording";

/** The likeliest reason for a day's difference, from the provider's count of requests. */
function suggestCause({ requests, logged, billed_usd, difference_usd }: BillDay): string {
  if (billed_usd === null) return "No total";
  const missing = requests === null ? 0 : requests - logged.turns;
  const gap = difference_usd ?? 1;
  if (Math.abs(missing) > TOLERANCE.share * logged.turns && missing * gap > 0) {
    return missing > 0 ? `${counted(missing, "call")} not logged` : `${counted(-missing, "turn")} not billed`;
  }
  if (gap > 0 && (logged.cost_usd === null || isFloor(logged))) return "Turns without a price";
  if (logged.turns === 0) return "Nothing was logged";
  return requests === null ? "" : "Prices or token counts differ";
}

const needsLook = (day: BillDay): boolean => day.parts || (day.billed_usd !== null && day.difference_usd === null);

function DayTable({ view, bill, days }: { view: View; bill: Bill; days: BillDay[] }): ReactNode {
  const linkTo = ({ day, logged }: BillDay): string | false => {
    const from = Date.parse(day);
    return logged.turns > 0 && view.link("/turns", { ...bill.filters, ...rangeOf({ from, to: from + DAY }) });
  };
  const columns: Column<BillDay>[] = [
    { header: "Day (UTC)", cell: ({ day }) => <span className="whitespace-nowrap">{dayAndMonth(day, "UTC")}</span> },
    { header: "Calls billed", numeric: true, wide: true, cell: ({ requests }) => count(requests) },
    {
      header: "Turns logged",
      numeric: true,
      wide: true,
      cell: (day) => <CountLink turns={day.logged.turns} href={linkTo(day) || ""} />,
    },
    { header: "Billed", numeric: true, cell: ({ billed_usd }) => dollars(billed_usd) },
    {
      header: "Logged",
      numeric: true,
      cell: (day) => (
        <QuietLink href={linkTo(day)}>
          <Amount>{costText(day.logged)}</Amount>
        </QuietLink>
      ),
    },
    {
      header: "Difference",
      numeric: true,
      cell: ({ difference_usd: gap, parts }) => (
        <span className={parts ? "font-semibold" : "text-muted"}>
          {gap !== null && gap > 0 && "+"}
          {dollars(gap)}
        </span>
      ),
    },
    {
      header: "Likely cause",
      wide: true,
      cell: (day) => (needsLook(day) || day.billed_usd === null) && suggestCause(day),
    },
  ];
  return <Table label={`Days of ${bill.provider}`} columns={columns} rows={days} keyOf={({ day }) => day} />;
}

function describeBill(bill: Bill): string {
  const { logged, uncovered, byok_usd, days } = bill;
  const totals = days.filter(({ billed_usd }) => billed_usd !== null).length;
  const source = bill.typed ? "as typed in" : `by its totals for ${counted(totals, "day")}`;
  const turns = counted(logged.turns, "turn");
  return [
    `It billed ${dollars(bill.billed_usd)}, ${source}.`,
    logged.turns === 0
      ? "No turn was logged for that. Check that the turns name this provider."
      : `The logs hold ${turns} for that, ${logged.cost_usd === null ? "none with a price" : `which cost ${costText(logged)}`}.`,
    byok_usd > 0 && `Calls on your own key cost another ${dollars(byok_usd)}, which the upstream bills.`,
    uncovered.turns > 0 &&
      `It says nothing of ${counted(uncovered.turns, "other turn")} (${costText(uncovered)}), so the comparison leaves those out.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function BillCard({ view, month, bill }: { view: View; month: string; bill: Bill }): ReactNode {
  const showsAll = view.query.get("days") === "all";
  const days = showsAll ? bill.days : bill.days.filter(needsLook);
  const verdict =
    bill.explained_share === null ? "" : `: ${hedge([bill])}${percent(bill.explained_share)} explained by the logs`;
  return (
    <Card title={`${bill.provider}${verdict}`} note={describeBill(bill)} className="break-inside-avoid">
      {bill.days.length > 0 && (
        <>
          <DayBars month={readMonth(month, "UTC")} days={bill.days} />
          {days.length > 0 && <DayTable view={view} bill={bill} days={days} />}
          <p className="text-muted">
            {bill.days.some((day) => day.billed_usd !== null && !needsLook(day)) &&
              `On every ${bill.days.some(needsLook) ? "other " : ""}day with a total they agree, to within ${percent(TOLERANCE.share)} or a cent. `}
            <TextLink className="print:hidden" href={view.here({ days: showsAll ? null : "all" })}>
              {showsAll ? "List only the days that part" : "List every day"}
            </TextLink>
          </p>
        </>
      )}
    </Card>
  );
}
