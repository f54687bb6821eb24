import type { Metadata } from "next";
import type { ReactNode } from "react";
import { PRICE_NOTE, PriceForm } from "@/components/cost/price-form";
import { SettingsHeader } from "@/components/settings/settings-header";
import { ApiForm } from "@/components/ui/api-form";
import { Card, Nothing } from "@/components/ui/card";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import { type PageProps, visit } from "@/components/view/visit";
import { BEGINNING_OF_TIME, type OwnPrice } from "@/lib/pricing/own-price";
import { listPrices } from "@/lib/settings/prices";

export const metadata: Metadata = { title: "Prices" };

const rate = (amount: number | null): string => (amount === null ? "as input" : `$${amount}`);

const COLUMNS: Column<OwnPrice>[] = [
  { header: "Model", cell: ({ model }) => <Name>{model}</Name> },
  { header: "From (UTC)", numeric: true, cell: ({ from }) => (from === BEGINNING_OF_TIME ? "always" : from) },
  { header: "Input", numeric: true, cell: ({ input }) => rate(input) },
  { header: "Output", numeric: true, cell: ({ output }) => rate(output) },
  { header: "Cache read", numeric: true, cell: ({ cache_read }) => rate(cache_read) },
  { header: "Cache write", numeric: true, cell: ({ cache_write }) => rate(cache_write) },
  {
    header: "Action",
    numeric: true,
    cell: ({ model, from }) => (
      <ApiForm
        method="DELETE"
        path={`prices?${new URLSearchParams({ model, from })}`}
        submit="Remove"
        variant="danger"
        className=""
        confirm={`Remove this price of ${model}? Its turns will be repriced.`}
      />
    ),
  },
];

export default async function Page(props: PageProps): Promise<ReactNode> {
  const { app, path } = await visit("admin", "/settings/prices", props);
  const prices = await listPrices(app.settings);
  return (
    <>
      <SettingsHeader path={path} />
      <Card title="Add or change a price" note={PRICE_NOTE}>
        <PriceForm />
      </Card>
      <Card title="Your prices" note="They outrank the built-in catalogue. A turn's own cost_usd outranks both.">
        {prices.length > 0 ? (
          <Table label="All prices" columns={COLUMNS} rows={prices} keyOf={({ model, from }) => from + model} />
        ) : (
          <Nothing>Every price comes from the catalogue.</Nothing>
        )}
      </Card>
    </>
  );
}
