import { modelKey } from "@/lib/records/model-name";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { PROOF_MEASURES } from "@/lib/store/rollups/turn-facts";
import { aliased, sql } from "@/lib/store/sql";
import type { Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";

export interface Proof {
  largest_accepted: number | null;
  smallest_rejected: number | null;
}

export function extreme(pick: (a: number, b: number) => number, values: readonly (number | null)[]): number | null {
  return values.reduce((best, value) => (best === null || value === null ? (best ?? value) : pick(best, value)), null);
}

export function combinedProof(proofs: readonly Proof[]): Proof {
  return {
    largest_accepted: extreme(
      Math.max,
      proofs.map((proof) => proof.largest_accepted),
    ),
    smallest_rejected: extreme(
      Math.min,
      proofs.map((proof) => proof.smallest_rejected),
    ),
  };
}

/** What each provider took and refused for each model. That holds whoever sent the request, so no filter applies. */
export async function upstreamProof(
  data: Dataset,
  { from, to }: Span,
): Promise<(provider: string, model: string) => Proof> {
  const names = Object.keys(PROOF_MEASURES);
  const answer = await data.engine.query<Proof & { provider: string; model: string }>(sql`
    SELECT provider, model, ${aliased(merged(TOTALS, names))}
    FROM ${rowsOf(data, TOTALS, { from, to }, ["provider", "model", ...names])} GROUP BY provider, model`);
  const keyOf = (provider: string, model: string): string => JSON.stringify([provider, modelKey(model)]);
  const proofs = new Map<string, Proof>();
  for (const row of answer.data) {
    const key = keyOf(row.provider, row.model);
    proofs.set(key, combinedProof([row, proofs.get(key) ?? row]));
  }
  return (provider, model) => proofs.get(keyOf(provider, model)) ?? combinedProof([]);
}
