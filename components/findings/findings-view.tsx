import type { ReactNode } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Card } from "@/components/ui/card";
import { TextLink } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/table";
import type { View } from "@/components/view/view";
import { may } from "@/lib/auth/roles";
import { type Action, actionsInForce } from "@/lib/findings/actions";
import { needsAttention } from "@/lib/findings/grouping";
import type { Problem } from "@/lib/findings/types";
import { HIGHEST_LIMIT } from "@/lib/queries/parameters";
import { count } from "@/lib/text/figures";
import { shortTime } from "@/lib/text/times";
import { readShown } from "./freshness";
import { HistoryCard } from "./history-card";
import { actionPath } from "./links";
import { ProblemList } from "./problem-list";
import { problemsVerdict } from "./verdict";

interface Section {
  title: string;
  note: string;
  holds(problem: Problem): boolean;
}

const SECTIONS: readonly Section[] = [
  {
    title: "Needs attention",
    note: "Worst first. Findings with one cause are one problem.",
    holds: needsAttention,
  },
  {
    title: "Notes",
    note: "Worth knowing. They never alert.",
    holds: ({ muted, state, severity }) => !muted && state !== "resolved" && severity === "info",
  },
  {
    title: "Resolved",
    note: "Healthy traffic has followed. One that returns is reopened.",
    holds: ({ muted, state }) => !muted && state === "resolved",
  },
  { title: "Muted", note: "They alert nobody.", holds: ({ muted }) => muted },
];

function ProblemSection({
  view,
  section,
  problems,
}: {
  view: View;
  section: Section;
  problems: readonly Problem[];
}): ReactNode {
  const more = problems.length > view.limit && (
    <TextLink href={view.here({ limit: String(Math.min(problems.length, HIGHEST_LIMIT)) })}>
      Show all {count(problems.length)}
    </TextLink>
  );
  return (
    problems.length > 0 && (
      <Card title={section.title} note={section.note} actions={more}>
        <ProblemList view={view} problems={problems.slice(0, view.limit)} />
      </Card>
    )
  );
}

/** A mute outlives its finding, and must still be there to undo. */
function OtherMutes({ view, mutes }: { view: View; mutes: readonly Action[] }): ReactNode {
  const columns: Column<Action>[] = [
    { header: "Finding, as it was", cell: ({ title }) => <span className="wrap-anywhere">{title}</span> },
    {
      header: "Reason",
      wide: true,
      cell: ({ note, by }) => (
        <span className="wrap-anywhere">
          {note} ({by})
        </span>
      ),
    },
    { header: "Until", numeric: true, cell: ({ until }) => (until ? shortTime(until, view.tz) : "for good") },
  ];
  const undo: Column<Action> = {
    header: "Action",
    numeric: true,
    cell: ({ findingId }) => (
      <ApiForm method="DELETE" path={actionPath(view, findingId, "mute")} submit="Unmute" className="" />
    ),
  };
  return (
    <Card title="Muted, and not seen in this range">
      <Table
        label="Other mutes"
        columns={may(view.caller, "respond") ? [...columns, undo] : columns}
        rows={mutes}
        keyOf={({ findingId }) => findingId}
      />
    </Card>
  );
}

export async function findingsView(view: View): Promise<ReactNode> {
  const { settings } = view.app;
  const [shown, actions] = await Promise.all([readShown(view), actionsInForce(settings, view.now)]);
  const { problems } = shown;
  const listed = new Set(problems.flatMap(({ findings }) => findings.map(({ id }) => id)));
  const mutes = actions.filter(({ action, findingId }) => action === "mute" && !listed.has(findingId));
  return (
    <>
      {await problemsVerdict(view, shown)}
      {SECTIONS.map((section) => (
        <ProblemSection key={section.title} view={view} section={section} problems={problems.filter(section.holds)} />
      ))}
      {mutes.length > 0 && <OtherMutes view={view} mutes={mutes} />}
      <HistoryCard view={view} problems={problems} />
    </>
  );
}
