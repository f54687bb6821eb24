import type { ReactNode } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { buttonStyle } from "@/components/ui/button";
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
      note={`A link shows revision ${revision} to anyone who has it, with no sign-in. Email addresses and the user ids that Turnlog has seen are masked, and there are no lists of turns. Other names, and ids that are ordinary words or short numbers, stay: read the preview first.`}
      actions={
        <a
          href={`/api/v1/incidents/${id}/shares/preview?revision=${revision}`}
          target="_blank"
          rel="noopener"
          className={buttonStyle("plain")}
        >
          Preview the shared page
        </a>
      }
      className="print:hidden"
    >
      <NewShare id={id} revision={revision} working={shares.map((share) => share.id)} />
      {shares.length > 0 && <Table label="Share links" columns={columns} rows={shares} keyOf={(share) => share.id} />}
    </Card>
  );
}
