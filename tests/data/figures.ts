import { splitOf } from "@/lib/queries/breakdown";
import { cost } from "@/lib/queries/cost";
import { outputLengths } from "@/lib/queries/output-lengths";
import { readParameters } from "@/lib/queries/parameters";
import { truncation } from "@/lib/queries/truncation";
import { readTurnSearch } from "@/lib/queries/turn-search";
import { listTurns } from "@/lib/queries/turns";
import { windows } from "@/lib/queries/windows/windows";
import { datasetOf } from "@/lib/server/app";
import { modelsOf, tableOf } from "@/lib/settings/models";
import { emptyTable, recordTables } from "@/lib/store/table-list";

/** Sums of dollars depend, in their last digits, on the order of adding. */
export const rounded = (value) =>
  JSON.parse(JSON.stringify(value, (_, part) => (typeof part === "number" && part % 1 ? +part.toPrecision(9) : part)));

/** What the three audits and the list of turns say about everything since `from`. */
export async function figuresOf(app, from = Date.UTC(2020, 0, 1)) {
  const data = await datasetOf(app);
  const parameters = readParameters(new URLSearchParams({ from: String(from), group_by: "service,model" }));
  const { selection } = parameters;
  const split = splitOf(data, parameters);
  return rounded({
    truncation: await truncation(data, selection, split),
    cost: await cost(data, selection, split),
    windows: await windows(data, selection, true),
    lengths: await outputLengths(data, selection),
    turns: (await listTurns(data, selection, readTurnSearch(new URLSearchParams()), 10_000)).turns,
  });
}

export async function emptyStores(app) {
  for (const { name } of await recordTables(app.store.engine)) await emptyTable(app.store.engine, name);
  await app.store.billing.reload();
  for (const model of modelsOf(app.settings).reverse()) await tableOf(app.settings, model).deleteMany();
}

export const turnAt = (ts, id, fields = {}) => ({
  id: String(id),
  ts,
  service: "chat",
  model: "gpt-4o",
  stop_reason: "stop",
  input_tokens: 100,
  output_tokens: 10,
  ...fields,
});
