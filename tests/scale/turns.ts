import { randomUUID } from "node:crypto";
import { splitOf } from "@/lib/queries/breakdown";
import { readParameters } from "@/lib/queries/parameters";
import { truncation } from "@/lib/queries/truncation";
import { datasetOf } from "@/lib/server/app";
import { HOUR } from "@/lib/time/units";

/** Turns of the last few hours, a fifth of them cut. */
export function turns(count: number, fields: object = {}) {
  const end = Date.now() - HOUR;
  return Array.from({ length: count }, (_, index) => ({
    ...{ id: randomUUID(), ts: end - Math.round((index * 3 * HOUR) / count), service: "shop", model: "gpt-4o" },
    ...{ stop_reason: index % 5 === 0 ? "length" : "stop", input_tokens: 900, output_tokens: 100 + index },
    ...fields,
  }));
}

/** The turns that the Truncation page would count. */
export async function countOf(app): Promise<number> {
  const data = await datasetOf(app);
  const parameters = readParameters(new URLSearchParams());
  return (await truncation(data, parameters.selection, splitOf(data, parameters))).total.turns;
}
