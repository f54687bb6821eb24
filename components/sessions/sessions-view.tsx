import clsx from "clsx";
import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { PlainLink, TextLink } from "@/components/ui/link";
import { ToneIcon } from "@/components/ui/tone";
import { Verdict } from "@/components/ui/verdict";
import { MoreRows } from "@/components/view/group-columns";
import { NoTurns } from "@/components/view/no-turns";
import type { View } from "@/components/view/view";
import {
  type ListedSession,
  listSessions,
  readSessionOrder,
  SESSION_ORDERS,
  type SessionList,
  type SessionOrder,
} from "@/lib/queries/sessions/list";
import { routeSizes } from "@/lib/queries/sessions/overhead";
import { count, counted } from "@/lib/text/figures";
import { costText } from "@/lib/text/spend";
import { sessionHref } from "./href";
import { OverheadCard } from "./overhead-card";
import { largestRise } from "./overhead-change";
import { lengthOf, SessionTable } from "./session-table";

const ROUTE_ROWS = 100;

const ORDERS: Record<SessionOrder, { label: string; claim: (top: ListedSession) => string }> = {
  cost: { label: "Costliest", claim: (top) => `the costliest came to ${costText(top)}` },
  turns: { label: "Most calls", claim: (top) => `the busiest made ${counted(top.turns, "call")}` },
  duration: { label: "Longest", claim: (top) => `the longest lasted ${lengthOf(top)}` },
  broken: {
    label: "Most broken",
    claim: (top) => `the most broken had ${count(top.broken_turns)} of ${counted(top.turns, "call")} cut off or empty`,
  },
};

function ListVerdict({
  view,
  total,
  top,
  order,
}: {
  view: View;
  total: SessionList["total"];
  top: ListedSession;
  order: SessionOrder;
}): ReactNode {
  const all = `${counted(total.sessions, "session")} ${view.period}`;
  if (order === "cost" && top.cost_usd === null) {
    const detail = <TextLink href={view.link("/cost")}>See which prices are missing</TextLink>;
    return (
      <Verdict tone="blind" detail={detail}>
        Of {all}, none is known to have cost anything.
      </Verdict>
    );
  }
  if (order === "broken" && top.broken_turns === 0)
    return <Verdict tone="info">Of {all}, none is known to have had a call cut off or empty.</Verdict>;
  const detail = (
    <>
      That is{" "}
      <TextLink href={sessionHref(view, top)}>
        <bdi>{top.session}</bdi>
      </TextLink>{" "}
      of <bdi>{top.service}</bdi>.{" "}
      {total.with_broken_turns > 0 &&
        `${counted(total.with_broken_turns, "session")} had a call that was cut off or empty.`}
    </>
  );
  return (
    <Verdict tone={order === "broken" ? "warning" : "info"} detail={detail}>
      Of {all}, {ORDERS[order].claim(top)}.
    </Verdict>
  );
}

function OrderTabs({ view, order }: { view: View; order: SessionOrder }): ReactNode {
  return (
    <nav aria-label="Order of sessions" className="flex flex-wrap gap-0.5 rounded-lg bg-sunken p-0.5">
      {SESSION_ORDERS.map((name) => (
        <PlainLink
          key={name}
          href={view.here({ sort: name })}
          aria-current={name === order ? "true" : undefined}
          className={clsx(
            "rounded-md px-2 py-1 font-medium max-sm:text-xs",
            name === order ? "bg-surface shadow-xs" : "text-muted hover:text-ink",
          )}
        >
          {ORDERS[name].label}
        </PlainLink>
      ))}
    </nav>
  );
}

export async function sessionsView(view: View): Promise<ReactNode> {
  const order = readSessionOrder(view.query);
  const [{ total, sessions }, sizes] = await Promise.all([
    listSessions(view.data, view.selection, order, view.limit),
    routeSizes(view.data, view.selection, ROUTE_ROWS),
  ]);
  if (sizes.total.rows === 0) return <NoTurns view={view} />;
  const [top] = sessions;
  const rise = largestRise(sizes.rows);
  const howTo = (
    <>
      Send the same <Code>session</Code> with each call of one conversation or task.
    </>
  );
  return (
    <>
      {top ? (
        <ListVerdict view={view} total={total} top={top} order={order} />
      ) : (
        <Verdict tone="blind" detail={howTo}>
          No turn {view.period} names a session.
        </Verdict>
      )}
      {top && rise && (
        <p className="wrap-anywhere flex gap-2 px-4">
          <ToneIcon tone="warning" className="mt-0.5 ml-0.5 mr-1.5" />
          <span>
            {rise} <TextLink href="#overhead">See each route</TextLink>
          </span>
        </p>
      )}
      {top && (
        <Card
          title="Top sessions"
          note="Each by its calls within the range and filters."
          actions={<OrderTabs view={view} order={order} />}
        >
          <SessionTable view={view} sessions={sessions} order={order} />
          <MoreRows view={view} more={sessions.length < total.sessions} />
        </Card>
      )}
      <OverheadCard view={view} sizes={sizes} />
    </>
  );
}
