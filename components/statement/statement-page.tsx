import type { ReactNode } from "react";
import { CostTabs } from "@/components/cost/cost-tabs";
import { TextLink } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { Verdict } from "@/components/ui/verdict";
import { DISPLAY_PARAMETERS, hrefOf } from "@/components/view/address";
import { FilterChips } from "@/components/view/filter-chips";
import { dropStrayParameters } from "@/components/view/stray-parameters";
import { openView, type View } from "@/components/view/view";
import type { Visit } from "@/components/view/visit";
import { may } from "@/lib/auth/roles";
import { keptFrom } from "@/lib/data/retention";
import { isFailure } from "@/lib/failure";
import { listAmounts } from "@/lib/statement/amounts";
import { NOT_FOR_STATEMENTS, readMonth, readStatementParameters } from "@/lib/statement/parameters";
import { readStatement } from "@/lib/statement/statement";
import { fullTime, monthName, shortTime } from "@/lib/text/times";
import { monthAround, monthOf } from "@/lib/time/months";
import { iso, type Span } from "@/lib/time/units";
import { BillCard } from "./bill-card";
import { BillsEditor } from "./bills-editor";
import { StatementControls } from "./controls";
import { BillingTable, ModelTable } from "./statement-tables";
import { StatementStats, StatementVerdict } from "./summary";

/** The filters, with the month as the range of every link that leaves the page. */
async function openMonth(visit: Visit, query: URLSearchParams, { from, to }: Span): Promise<View> {
  const ranged = new URLSearchParams([...query, ["from", iso(from)], ["to", iso(to)]]);
  const view = await openView({ ...visit, query: ranged }, ["month", "days"]);
  return { ...view, here: (changes) => hrefOf(visit.path, query, changes) };
}

async function Period({ view, before }: { view: View; before: Span }): Promise<ReactNode> {
  const { span, tz, now } = view;
  const kept = await keptFrom(view.app.settings, now);
  return (
    <p className="text-muted">
      As logged on {fullTime(now, tz).slice(0, 16)}. Times are in {tz}.{now < span.to && " The month is not over."}
      {kept !== undefined && kept > before.from && (
        <strong className="font-medium text-ink"> Turns before {shortTime(kept, tz)} were not kept.</strong>
      )}
    </p>
  );
}

async function showStatement(visit: Visit): Promise<ReactNode> {
  // Other pages' links may bring these along.
  const unused: readonly string[] = [...NOT_FOR_STATEMENTS, ...DISPLAY_PARAMETERS];
  const query = new URLSearchParams([...visit.query].filter(([name]) => !unused.includes(name)));
  const strays = dropStrayParameters(query, ["month", "days"]);
  const parameters = readStatementParameters(query, ["days"]);
  const { month, tz } = parameters;
  const span = readMonth(month, tz);
  const before = monthAround(span.from, tz, -1);
  const view = await openMonth(visit, query, span);
  const [statement, amounts] = await Promise.all([
    readStatement(view.data, view.app.settings, parameters),
    listAmounts(view.app.settings, [month]),
  ]);
  const shown = { view, statement, before };
  return (
    <>
      <PageHeader title={`Statement for ${monthName(span.from, tz)}`}>
        <StatementControls
          month={month}
          span={span}
          earlier={monthOf(before.from, tz)}
          later={span.to <= view.now ? monthOf(span.to, tz) : undefined}
          csv={hrefOf("/api/v1/statement", query, { month, format: "csv", days: null })}
        />
      </PageHeader>
      <CostTabs query={query} current="/cost/statement" />
      {strays}
      <FilterChips view={view} parameters={[]} />
      <Period view={view} before={before} />
      <StatementVerdict {...shown} />
      {statement.rows.length > 0 && (
        <>
          <StatementStats {...shown} />
          {statement.bills.map((bill) => (
            <BillCard key={bill.provider} view={view} month={month} bill={bill} />
          ))}
          <ModelTable {...shown} />
          <BillingTable {...shown} />
        </>
      )}
      <BillsEditor statement={statement} amounts={amounts} mayEdit={may(view.caller, "admin")} />
    </>
  );
}

export async function statementPage(visit: Visit): Promise<ReactNode> {
  try {
    return await showStatement(visit);
  } catch (error) {
    if (!isFailure(error) || error.status >= 500) throw error;
    return (
      <>
        <PageHeader title="Statement" />
        <Verdict tone="blind" detail={<TextLink href={visit.path}>Show this month</TextLink>}>
          This statement cannot be shown. {error.message}.
        </Verdict>
      </>
    );
  }
}
