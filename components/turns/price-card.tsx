import type { ReactNode } from "react";
import { PriceLink } from "@/components/cost/price-link";
import { Card } from "@/components/ui/card";
import { type Column, Table } from "@/components/ui/table";
import type { OwnPrice } from "@/lib/pricing/own-price";
import { type Charge, isTokens } from "@/lib/pricing/rates";
import { type CostBreakdown, explainCost } from "@/lib/queries/cost-breakdown";
import type { ListedTurn } from "@/lib/queries/listed-turn";
import { count, exactDollars, listed, placesToShow } from "@/lib/text/figures";
import { UNIT_NAMES, unitName } from "@/lib/text/units";
import { turnCost } from "./turn-table";

function describeSource({ cost_source, price, service_tier }: ListedTurn, why: CostBreakdown): ReactNode {
  const tier = service_tier && !why.lacksPremium && !why.lacksDiscount ? `, on the ${service_tier} tier` : "";
  switch (cost_source) {
    case "reported":
      return "The turn gave its own cost_usd, which outranks any price. That may be the provider's charge or the sender's estimate.";
    case "rejected":
      return "The upstream turned the request down before any model ran, and there was no output to charge for.";
    case "own_price":
      return `At your own price for this model and date${tier}.`;
    case "catalogue":
      return `At the catalogue's price for ${price?.catalogue_name} on that date${tier}.`;
    case null:
      if (price) return "It gave no cost_usd, and none of the counts that its model is charged by.";
      return (
        <>
          Its model has no price. <PriceLink />
        </>
      );
  }
}

/** Why the true cost may differ, and whether a rate would mend that. */
function listCaveats({ service_tier }: ListedTurn, why: CostBreakdown): { sentences: string[]; wantsRate: boolean } {
  const unrated = [...why.unrated, ...(why.lacksPremium ? [`the ${service_tier} tier`] : [])];
  const sentences = [
    why.unsent.length > 0 && `It did not give ${listed(why.unsent)}.`,
    why.hasMinimum && "Its provider charges a short call as a longer one.",
    unrated.length > 0 && `It cost more than this, since rates are missing for ${listed(unrated)}.`,
    why.lacksDiscount && `No ${service_tier} rate is known, so these are the standard rates. It may have cost less.`,
  ].filter((sentence) => sentence !== false);
  return { sentences, wantsRate: unrated.length > 0 || why.lacksDiscount };
}

const ORDER = [...UNIT_NAMES.keys()];
const rank = ({ unit }: Charge): number => (ORDER.includes(unit) ? ORDER.indexOf(unit) : ORDER.length);

function rateText({ unit, rate }: Charge): string {
  return `${exactDollars(rate)} / ${isTokens(unit) ? "1M" : "1K"}`;
}

function Charges({ charges, total }: { charges: readonly Charge[]; total: number }): ReactNode {
  const places = placesToShow(charges.map(({ dollars }) => dollars));
  const columns: Column<Charge | null>[] = [
    { header: "Part", cell: (charge) => (charge ? unitName(charge.unit) : <b className="font-semibold">Total</b>) },
    {
      header: "Count",
      numeric: true,
      cell: (charge) =>
        charge && (
          <>
            {count(charge.count)}
            <span className="block text-muted text-xs md:hidden">at {rateText(charge)}</span>
          </>
        ),
    },
    { header: "Rate", numeric: true, wide: true, cell: (charge) => charge && rateText(charge) },
    {
      header: "Cost",
      numeric: true,
      cell: (charge) =>
        charge ? exactDollars(charge.dollars, places) : <b className="font-semibold">{exactDollars(total, places)}</b>,
    },
  ];
  const rows = [...charges.toSorted((a, b) => rank(a) - rank(b)), null];
  return <Table label="Counts and rates" rows={rows} keyOf={(charge) => charge?.unit ?? ""} columns={columns} />;
}

export function PriceCard({ turn, prices }: { turn: ListedTurn; prices: readonly OwnPrice[] }): ReactNode {
  const why = explainCost(turn, prices);
  const { sentences, wantsRate } = listCaveats(turn, why);
  const atRates = turn.cost_source === "own_price" || turn.cost_source === "catalogue";
  return (
    <Card
      title={turn.cost_usd === null ? "Why it is unpriced" : `Why it cost ${turnCost(turn)}`}
      note={describeSource(turn, why)}
    >
      {atRates && why.charges.length > 0 && <Charges charges={why.charges} total={turn.cost_usd ?? 0} />}
      {atRates && sentences.length > 0 && (
        <p className="wrap-anywhere">
          {sentences.join(" ")} {wantsRate && <PriceLink />}
        </p>
      )}
    </Card>
  );
}
