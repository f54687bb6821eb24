import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SettingsHeader } from "@/components/settings/settings-header";
import { ButtonLink } from "@/components/ui/button";
import { Card, Nothing } from "@/components/ui/card";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import { type PageProps, visit } from "@/components/view/visit";
import { type Change, listChanges } from "@/lib/settings/changes";
import { shortTime } from "@/lib/text/times";

export const metadata: Metadata = { title: "Changes" };

const COLUMNS: Column<Change>[] = [
  { header: "When (UTC)", cell: ({ at }) => shortTime(at, "UTC") },
  { header: "Who", cell: ({ who }) => <Name>{who}</Name> },
  { header: "What", cell: ({ what }) => <span className="wrap-anywhere block min-w-36">{what}</span> },
];

export default async function Page(props: PageProps): Promise<ReactNode> {
  const { app, path, query } = await visit("admin", "/settings/changes", props);
  const { changes, next } = await listChanges(app.settings, 100, query.get("cursor") ?? undefined);
  return (
    <>
      <SettingsHeader path={path} />
      <Card title="Who changed what" actions={next && <ButtonLink href={`${path}?cursor=${next}`}>Older</ButtonLink>}>
        {changes.length > 0 ? (
          <Table label="Changes" columns={COLUMNS} rows={changes} keyOf={({ id }) => id} />
        ) : (
          <Nothing>Nothing has been changed.</Nothing>
        )}
      </Card>
    </>
  );
}
