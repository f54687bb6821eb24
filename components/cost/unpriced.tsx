import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { QuietLink, TextLink } from "@/components/ui/link";
import type { View } from "@/components/view/view";
import { may } from "@/lib/auth/roles";
import { rateTable } from "@/lib/pricing/rate-table";
import type { SpendFigures } from "@/lib/queries/cost";
import { modelsIn } from "@/lib/queries/rate-rows";
import { valuesOf } from "@/lib/queries/values";
import { overlaps } from "@/lib/store/span-tree";
import { count, counted } from "@/lib/text/figures";
import { PriceForm } from "./price-form";
import { PRICE_NOTE } from "./price-note";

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

export async function Unpriced({ view, total }: { view: View; total: SpendFigures }): Promise<ReactNode> {
  const { unpriced_turns: unpriced, partial_turns: partial, undiscounted_turns: undiscounted } = total;
  if (unpriced + partial + undiscounted === 0) return null;
  const models = unpriced > 0 ? await modelsWithoutPrice(view) : [];
  const isAdmin = may(view.caller, "admin");
  return (
    <Card
      id="unpriced"
      title="What is not priced"
      actions={partial + undiscounted > 0 && isAdmin && <TextLink href="/settings/prices">Set a price</TextLink>}
    >
      {unpriced > 0 && (
        <p>
          <QuietLink href={view.link("/turns", { only: "unpriced" })}>{counted(unpriced, "turn")}</QuietLink> of{" "}
          {count(total.turns)} had no price or no token counts, and no <Code>cost_usd</Code>.
        </p>
      )}
      {partial > 0 && (
        <p>
          <QuietLink href={view.link("/turns", { only: "partial" })}>{counted(partial, "turn")}</QuietLink> cost more
          than is counted here: a token count is missing, or a rate for a tier, a cache or some <Code>extra_usage</Code>
          . Each turn's page says which.
        </p>
      )}
      {undiscounted > 0 && (
        <p>
          <QuietLink href={view.link("/turns", { only: "undiscounted" })}>{counted(undiscounted, "turn")}</QuietLink>{" "}
          may have cost less than is counted here: no batch or flex rate is known, so the standard rates stand in.
        </p>
      )}
      {models.map((model) => (
        <fieldset key={model} aria-label={`Price of ${model}`} className="flex min-w-0 flex-col gap-2 border-t pt-3">
          <p className="wrap-anywhere">
            <span className="font-medium">{model}</span> <span className="text-muted">has no price</span>
          </p>
          {isAdmin ? <PriceForm model={model} /> : <p className="text-muted">An admin can add one.</p>}
        </fieldset>
      ))}
      {models.length > 0 && isAdmin && <p className="text-muted text-xs">{PRICE_NOTE}</p>}
    </Card>
  );
}
