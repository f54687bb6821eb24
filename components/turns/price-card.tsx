import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { TextLink } from "@/components/ui/link";
import { Table } from "@/components/ui/table";
import type { ListedTurn } from "@/lib/queries/listed-turn";
import { count, dollars } from "@/lib/text/figures";
import { turnCost } from "./turn-table";

function sourceOf({ cost_source, price }: ListedTurn): ReactNode {
  if (cost_source === "reported") return "The turn gave its own cost_usd, which outranks any price.";
  if (cost_source === "own_price") return "Its tokens at your own price for this model and date.";
  if (cost_source === "catalogue")
    return `Its tokens at the catalogue's price for ${price?.catalogue_name} on that date.`;
  if (price) return "It gave neither token counts nor cost_usd.";
  return (
    <>
      Its model has no price. <TextLink href="/settings/prices">Add one</TextLink>
    </>
  );
}

export function PriceCard({ turn }: { turn: ListedTurn }): ReactNode {
  const { price, input_tokens: input, cache_read_tokens: read, cache_write_tokens: written } = turn;
  const lines = [
    {
      name: "Uncached input",
      tokens: input === null ? null : input - (read ?? 0) - (written ?? 0),
      rate: price?.input,
    },
    ...(input !== null && read ? [{ name: "Cache read", tokens: read, rate: price?.cache_read }] : []),
    ...(input !== null && written ? [{ name: "Cache write", tokens: written, rate: price?.cache_write }] : []),
    { name: "Output", tokens: turn.output_tokens, rate: price?.output },
  ];
  return (
    <Card title={turn.cost_usd === null ? "Why it is unpriced" : `Why it cost ${turnCost(turn)}`} note={sourceOf(turn)}>
      {turn.cost_source && turn.cost_source !== "reported" && (
        <Table
          label="Tokens and rates"
          rows={lines}
          keyOf={({ name }) => name}
          columns={[
            { header: "Part", cell: ({ name }) => name },
            { header: "Tokens", numeric: true, cell: ({ tokens }) => (tokens === null ? "not sent" : count(tokens)) },
            { header: "Per million", numeric: true, cell: ({ rate }) => dollars(rate) },
          ]}
        />
      )}
    </Card>
  );
}
