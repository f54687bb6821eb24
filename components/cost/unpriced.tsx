import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { QuietLink } from "@/components/ui/link";
import type { View } from "@/components/view/view";
import { may } from "@/lib/auth/roles";
import { rateTable } from "@/lib/pricing/rate-table";
import type { Spend } from "@/lib/queries/priced";
import { modelsIn } from "@/lib/queries/rate-rows";
import { valuesOf } from "@/lib/queries/values";
import { overlaps } from "@/lib/store/span-tree";
import { count, counted } from "@/lib/text/figures";
import { PRICE_NOTE, PriceForm } from "./price-form";

const MOST_FORMS = 5;

/** The busiest of the page's models that have no price for some of its range. */
async function modelsWithoutPrice({ data, selection }: View): Promise<string[]> {
  const lacking = modelsIn(data, selection)
    .filter((ref) => rateTable(ref, data.prices).some((row) => !row.byTokens && overlaps(row.days, selection)))
    .map(({ model }) => model)
    .filter((model) => selection.filters.model?.includes(model) ?? true);
  if (lacking.length === 0) return [];
  const seen = await valuesOf(data, selection, "model", "", 10_000);
  return seen.flatMap(({ value }) => (value && lacking.includes(value) ? [value] : [])).slice(0, MOST_FORMS);
}

export async function Unpriced({ view, total }: { view: View; total: Spend }): Promise<ReactNode> {
  const { unpriced_turns: unpriced, partial_turns: partial } = total;
  if (unpriced + partial === 0) return null;
  const models = unpriced > 0 ? await modelsWithoutPrice(view) : [];
  return (
    <Card id="unpriced" title="What is not priced" note={models.length > 0 && PRICE_NOTE}>
      {unpriced > 0 && (
        <p>
          <QuietLink href={view.link("/turns", { only: "unpriced" })}>{counted(unpriced, "turn")}</QuietLink> of{" "}
          {count(total.turns)} had no price or no token counts, and no <Code>cost_usd</Code>.
        </p>
      )}
      {partial > 0 && (
        <p>
          <QuietLink href={view.link("/turns", { only: "partial" })}>{counted(partial, "turn")}</QuietLink> gave only
          one of <Code>input_tokens</Code> and <Code>output_tokens</Code>. Send both for the full cost.
        </p>
      )}
      {models.map((model) => (
        <fieldset
          key={model}
          aria-label={`Price of ${model}`}
          className="flex min-w-0 flex-wrap items-end justify-between gap-x-6 gap-y-2 border-t pt-3"
        >
          <p className="wrap-anywhere self-center">
            <span className="font-medium">{model}</span> <span className="text-muted">has no price</span>
          </p>
          {may(view.caller, "admin") ? (
            <PriceForm model={model} />
          ) : (
            <p className="text-muted">An admin can add one.</p>
          )}
        </fieldset>
      ))}
    </Card>
  );
}
