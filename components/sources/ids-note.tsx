import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { QuietLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import { findIdFields, type IdField } from "@/lib/queries/id-fields";
import type { Source } from "@/lib/sources/sources";
import type { Engine } from "@/lib/store/engine";
import { count } from "@/lib/text/figures";
import { sourceHref } from "./parts";

const COLUMNS: Column<IdField>[] = [
  {
    header: "Service",
    cell: ({ service }) =>
      service ? (
        <QuietLink href={sourceHref(service)}>
          <Name>{service}</Name>
        </QuietLink>
      ) : (
        <span className="text-muted">many</span>
      ),
  },
  { header: "Field", cell: ({ field }) => field },
  { header: "Looks like", cell: ({ pattern }) => <Name>{pattern}</Name> },
  { header: "Values", numeric: true, cell: ({ values }) => count(values) },
];

interface Props {
  engine: Engine;
  services: readonly string[];
  sources: readonly Source[];
}

/** Shows nothing while every field holds names. */
export async function IdsNote({ engine, services, sources }: Props): Promise<ReactNode> {
  const times = sources.flatMap(({ newest_turn }) => (newest_turn ? Date.parse(newest_turn) : []));
  const fields = times.length > 0 ? await findIdFields(engine, services, Math.max(...times)) : [];
  if (fields.length === 0) return null;
  return (
    <Card
      id="ids"
      tone="warning"
      title={fields.length === 1 ? "A field looks as if it holds ids" : "Some fields look as if they hold ids"}
      note="Turnlog compares turns that share these fields. With an id in one, each value has too few turns to show a fault, and reads are slower. Send a name such as /chats/:id, and put the id in session, user or request_id."
    >
      <Table
        label="Fields that look as if they hold ids"
        columns={COLUMNS}
        rows={fields}
        keyOf={({ service, field, pattern }) => JSON.stringify([service, field, pattern])}
      />
    </Card>
  );
}
