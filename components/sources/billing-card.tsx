import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import type { UnmatchedRecord } from "@/lib/queries/billing-records";
import type { SourceDetail } from "@/lib/sources/sources";
import { count, counted } from "@/lib/text/figures";
import { shortTime } from "@/lib/text/times";

const named = (text: string | null): ReactNode =>
  text ? <Name>{text}</Name> : <span className="text-muted">any</span>;

const COLUMNS: Column<UnmatchedRecord>[] = [
  {
    header: "Names",
    cell: ({ request_id, turn_id }) => (
      <>
        <span className="text-muted">{request_id ? "request" : "turn"}</span> <Name>{request_id ?? turn_id ?? ""}</Name>
      </>
    ),
  },
  { header: "User", cell: ({ user }) => named(user) },
  { header: "Env", wide: true, cell: ({ env }) => named(env) },
  {
    header: "Says",
    cell: ({ billing, charged }) => [billing, charged !== null && `charged ${charged}`].filter(Boolean).join(", "),
  },
  { header: "Time (UTC)", numeric: true, wide: true, cell: ({ ts }) => shortTime(ts, "UTC") },
];

function describeActions({ for_actions, unmatched }: SourceDetail["billing"]): string | false {
  if (for_actions === 0) return false;
  return `${count(for_actions - unmatched)} of ${counted(for_actions, "record")} of a refund or charge matched an action.`;
}

function describePlans({ plans, unmatched_plans }: SourceDetail["billing"]): string | false {
  return plans > 0 && `${count(plans - unmatched_plans)} of ${counted(plans, "plan")} matched a user who has turns.`;
}

/** Shows nothing for a service that sends no billing records. */
export function BillingCard({ billing }: Pick<SourceDetail, "billing">): ReactNode {
  const { unmatched, latest_unmatched } = billing;
  const note = [describeActions(billing), describePlans(billing)].filter(Boolean).join(" ");
  if (note === "") return null;
  return (
    <Card id="billing" title="Did its billing records find their turns?" note={note}>
      {unmatched > 0 && (
        <>
          <p>
            {unmatched > latest_unmatched.length
              ? `These are the latest of the ${count(unmatched)} that matched nothing.`
              : "These matched nothing."}{" "}
            Each takes effect if its turn still comes. The id and <Code>service</Code>, and any <Code>env</Code> or{" "}
            <Code>user</Code>, must be exactly the turn’s.
          </p>
          <Table
            label="Billing records that matched nothing"
            columns={COLUMNS}
            rows={latest_unmatched}
            keyOf={(record) => JSON.stringify(record)}
          />
        </>
      )}
    </Card>
  );
}
