import type { Metadata } from "next";
import type { ReactNode } from "react";
import { PriceForm } from "@/components/cost/price-form";
import { PRICE_NOTE } from "@/components/cost/price-note";
import { SettingsHeader } from "@/components/settings/settings-header";
import { ApiForm } from "@/components/ui/api-form";
import { ButtonLink } from "@/components/ui/button";
import { Card, Nothing } from "@/components/ui/card";
import { TextLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import { type PageProps, visit } from "@/components/view/visit";
import { BEGINNING_OF_TIME, type OwnPrice } from "@/lib/pricing/own-price";
import { isTokens } from "@/lib/pricing/rates";
import { listPrices } from "@/lib/settings/prices";
import { exactDollars } from "@/lib/text/figures";
import { capitalised, unitName } from "@/lib/text/units";

export const metadata: Metadata = { title: "Prices" };

const rate = (amount: number | null): string => (amount === null ? "as input" : exactDollars(amount));

function listOtherRates({ cache_write_1h, tiers, extra_usage }: OwnPrice): string[] {
  return [
    ...(cache_write_1h === null ? [] : [`${unitName("cache_write_1h_tokens")} ${rate(cache_write_1h)}`]),
    ...Object.entries(tiers).map(
      ([tier, { input, output }]) => `${capitalised(tier)} ${rate(input)} in, ${rate(output)} out`,
    ),
    ...Object.entries(extra_usage).map(
      ([unit, amount]) => `${unitName(unit)} ${rate(amount)}${isTokens(unit) ? "" : " per thousand"}`,
    ),
  ];
}

const COLUMNS: Column<OwnPrice>[] = [
  { header: "Model", cell: ({ model }) => <Name>{model}</Name> },
  { header: "From (UTC)", numeric: true, cell: ({ from }) => (from === BEGINNING_OF_TIME ? "always" : from) },
  { header: "Input", numeric: true, cell: ({ input }) => rate(input) },
  { header: "Output", numeric: true, cell: ({ output }) => rate(output) },
  { header: "Cache read", numeric: true, cell: ({ cache_read }) => rate(cache_read) },
  { header: "Cache write", numeric: true, cell: ({ cache_write }) => rate(cache_write) },
  {
    header: "Other rates",
    cell: (price) => {
      const lines = listOtherRates(price);
      if (lines.length === 0) return <span className="text-muted">none</span>;
      return (
        <ul className="whitespace-nowrap text-xs">
          {lines.map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
      );
    },
  },
  {
    header: "Action",
    numeric: true,
    cell: ({ model, from }) => (
      <div className="flex justify-end gap-2">
        <ButtonLink href={`/settings/prices?${new URLSearchParams({ model, from })}`}>Edit</ButtonLink>
        <ApiForm
          method="DELETE"
          path={`prices?${new URLSearchParams({ model, from })}`}
          submit="Remove"
          variant="danger"
          className=""
          confirm={`Remove this price of ${model}? Its turns will be repriced.`}
        />
      </div>
    ),
  },
];

export default async function Page(props: PageProps): Promise<ReactNode> {
  const { app, path, query } = await visit("admin", "/settings/prices", props);
  const prices = await listPrices(app.settings);
  const edited = prices.find(({ model, from }) => model === query.get("model") && from === query.get("from"));
  return (
    <>
      <SettingsHeader path={path} />
      <Card
        title={edited ? `Change the price of ${edited.model}` : "Add a price"}
        note={PRICE_NOTE}
        actions={edited && <TextLink href="/settings/prices">Close</TextLink>}
      >
        <PriceForm
          key={JSON.stringify(edited)}
          price={edited}
          from={edited?.from === BEGINNING_OF_TIME ? undefined : edited?.from}
        />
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
