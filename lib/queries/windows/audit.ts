import { modelKey } from "@/lib/records/model-name";
import { type Dataset, type Selection, storedSpan } from "../dataset";
import { CLOCK_SLACK } from "../findings/series";
import { modelsIn } from "../rate-rows";
import { type CellSplit, type Judged, judgedCells } from "./judged-cells";
import { findRecoveries, type Recoveries } from "./recoveries";

export interface Audit extends Judged {
  recoveries: Recoveries;
}

/** A model that was renamed shows under its new name that its mismatch has ended. */
function withOtherSpellings(data: Dataset, selection: Selection): Selection {
  const { model } = selection.filters;
  if (!model) return selection;
  const keys = new Set(model.map((name) => modelKey(name)));
  const others = modelsIn(data, selection).flatMap((ref) => (keys.has(modelKey(ref.model)) ? ref.model : []));
  return { ...selection, filters: { ...selection.filters, model: [...new Set([...model, ...others])] } };
}

/** The selection's cells, and when each that mismatched was seen to end. */
export async function auditCells(data: Dataset, selection: Selection, now: number, split: CellSplit): Promise<Audit> {
  const future = now + CLOCK_SLACK;
  const hasFuture = future < Math.min(selection.to, storedSpan(data)?.to ?? 0);
  const cuts = [...(split.cuts ?? []), ...(hasFuture ? [future] : [])];
  const judged = await judgedCells(data, withOtherSpellings(data, selection), { ...split, cuts });
  return {
    cells: judged.cells.filter((cell) => selection.filters.model?.includes(cell.model) ?? true),
    declarations: judged.declarations,
    recoveries: findRecoveries(judged, future, split.byInstance ?? false),
  };
}
