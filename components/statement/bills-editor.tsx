import type { ReactNode } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Card } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { Field, Input } from "@/components/ui/form";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import { hrefOf } from "@/components/view/address";
import { describeAmount, type TypedAmount } from "@/lib/statement/amounts";
import type { Statement } from "@/lib/statement/statement";
import { dollars } from "@/lib/text/figures";

/** An amount that was typed in, or with no `usd` a provider's daily totals. */
type Entry = Omit<TypedAmount, "usd"> & { usd?: number };

const showName = (name: string): ReactNode => (name ? <Name>{name}</Name> : <span className="text-muted">all</span>);

function RemoveButton({ entry: { usd, ...key } }: { entry: Entry }): ReactNode {
  const [path, chosen, what] =
    usd === undefined
      ? ["statement/totals", { month: key.month, provider: key.provider }, "all daily totals"]
      : ["statement/amounts", key, "the bill"];
  return (
    <ApiForm
      method="DELETE"
      path={hrefOf(path, new URLSearchParams(chosen))}
      submit="Remove"
      confirm={`Remove ${what} of ${describeAmount(key)}?`}
      className="flex flex-wrap justify-end"
    />
  );
}

function Suggestions({ id, names }: { id: string; names: (string | null)[] }): ReactNode {
  return <datalist id={id}>{[...new Set(names)].map((name) => name && <option key={name} value={name} />)}</datalist>;
}

function AmountForm({ statement: { month, rows } }: { statement: Statement }): ReactNode {
  return (
    <ApiForm method="PUT" path="statement/amounts" body={{ month }} submit="Save the amount" variant="primary">
      <Field label="Provider" className="grow basis-32">
        <Input name="provider" list="providers" required autoComplete="off" />
      </Field>
      <Field label="Billed, in US dollars" className="grow basis-32">
        <Input name="usd" type="number" min="0" step="any" required />
      </Field>
      <Field label="Model (optional)" className="grow basis-32">
        <Input name="model" list="models" placeholder="all" autoComplete="off" />
      </Field>
      <Field label="Service (optional)" className="grow basis-32">
        <Input name="service" placeholder="all" />
      </Field>
      <Suggestions id="providers" names={rows.map(({ provider }) => provider)} />
      <Suggestions id="models" names={rows.map(({ model }) => model)} />
    </ApiForm>
  );
}

interface EditorProps {
  statement: Statement;
  amounts: TypedAmount[];
  mayEdit: boolean;
}

export function BillsEditor({ statement, amounts, mayEdit }: EditorProps): ReactNode {
  const { month, bills } = statement;
  const entries: Entry[] = [
    ...amounts,
    ...bills.filter(({ days }) => days.length > 0).map(({ provider }) => ({ month, provider, model: "", service: "" })),
  ];
  const columns: Column<Entry>[] = [
    { header: "Provider", cell: ({ provider }) => <Name>{provider}</Name> },
    {
      header: "Said",
      cell: ({ usd }) => (usd === undefined ? "Daily totals" : `${dollars(usd)}, typed in`),
    },
    { header: "Model", wide: true, cell: ({ usd, model }) => usd !== undefined && showName(model) },
    { header: "Service", wide: true, cell: ({ usd, service }) => usd !== undefined && showName(service) },
    ...(mayEdit ? [{ header: "Remove", numeric: true, cell: (entry: Entry) => <RemoveButton entry={entry} /> }] : []),
  ];
  const note = (
    <>
      {mayEdit ? "Type" : "An admin can type"} in this month’s invoice. To see on which days it parts from the logs,
      send the provider’s table of daily totals: <Code>turnlog send --set provider=openrouter activity.csv</Code>
    </>
  );
  return (
    <Card title="What the providers say" note={note} className="print:hidden">
      {entries.length > 0 && (
        <Table label="Bills" columns={columns} rows={entries} keyOf={(entry) => JSON.stringify(entry)} />
      )}
      {mayEdit && <AmountForm statement={statement} />}
    </Card>
  );
}
