import type { ModelRef } from "@/lib/pricing/catalogue";
import { modelKey } from "@/lib/records/model-name";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { PROOF_MEASURES } from "@/lib/store/rollups/turn-facts";
import { aliased, sql } from "@/lib/store/sql";
import type { Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { greatest, least } from "./extremes";

export interface Proof {
  largest_accepted: number | null;
  smallest_rejected: number | null;
}

export function combinedProof(proofs: readonly Proof[]): Proof {
  return {
    largest_accepted: greatest(proofs, "largest_accepted"),
    smallest_rejected: least(proofs, "smallest_rejected"),
  };
}

/** What each provider took and refused for each model. That holds whoever sent the request, so no filter applies. */
export async function readProofs(data: Dataset, { from, to }: Span): Promise<(Proof & ModelRef)[]> {
  const names = Object.keys(PROOF_MEASURES);
  const answer = await data.engine.query<Proof & ModelRef>(sql`
    SELECT provider, model, ${aliased(merged(TOTALS, names))}
    FROM ${rowsOf(data, TOTALS, { from, to }, ["provider", "model", ...names])} GROUP BY provider, model`);
  return answer.data;
}

/** Pools the proofs of each provider and model, however the model is spelled. */
export function proofByUpstream(proofs: readonly (Proof & ModelRef)[]): (upstream: ModelRef) => Proof {
  const keyOf = ({ provider, model }: ModelRef): string => JSON.stringify([provider, modelKey(model)]);
  const pooled = new Map<string, Proof>();
  for (const proof of proofs) {
    const key = keyOf(proof);
    pooled.set(key, combinedProof([proof, pooled.get(key) ?? proof]));
  }
  return (upstream) => pooled.get(keyOf(upstream)) ?? combinedProof([]);
}
