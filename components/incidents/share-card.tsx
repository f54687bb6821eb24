import type { ReactNode } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Card } from "@/components/ui/card";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import type { Incident } from "@/lib/incidents/incident";
import type { Share } from "@/lib/incidents/shares";
import { shortTime } from "@/lib/text/times";
import { NewShare } from "./new-share";

export function ShareCard({
  incident: { id, tz },
  revision,
  shares,
}: {
  incident: Incident;
  revision: number;
  shares: readonly Share[];
}): ReactNode {
  const columns: Column<Share>[] = [
    { header: "For", cell: ({ label }) => <Name>{label}</Name> },
    { header: "Revision", cell: (share) => share.revision },
    { header: "Made by", wide: true, cell: ({ by }) => <Name>{by}</Name> },
    { header: `Expires (${tz})`, cell: ({ expires_at }) => shortTime(expires_at, tz) },
    {
      header: "Action",
      numeric: true,
      cell: (share) => (
        <ApiForm
          method="DELETE"
          path={`incidents/${id}/shares/${share.id}`}
          submit="Revoke"
          variant="danger"
          className=""
        />
      ),
    },
  ];
  return (
    <Card
      id="share"
      title="Share"
      note={`A link shows revision ${revision} to anyone who has it, with no sign-in. It has no user ids and no lists of turns.`}
      className="print:hidden"
    >
      <NewShare id={id} revision={revision} working={shares.map((share) => share.id)} />
      {shares.length > 0 && <Table label="Share links" columns={columns} rows={shares} keyOf={(share) => share.id} />}
    </Card>
  );
}
