/** Most specific first: of findings about the same turns, the earliest here names the cause best. */
export const KIND_NAMES = {
  cap_not_applied: "Cap not applied",
  hidden_cap: "Hidden cap",
  window_mismatch: "Window mismatch",
  window_suspect: "Suspect window",
  upstream_smaller: "Smaller upstream",
  input_clipped: "Clipped input",
  compaction_fault: "Compaction fault",
  errors: "Errors",
  refusals: "Refusals",
  reasoning_starvation: "Reasoning starvation",
  empty_replies: "Empty replies",
  truncation: "Truncation",
  futile_retry: "Futile retries",
  runaway_session: "Runaway session",
  request_bloat: "Request bloat",
  cache_collapse: "Cache collapse",
  paid_broken: "Paid but broken",
  heavy_user: "Heavy user",
  free_cost_rise: "Free cost rise",
  spend_rise: "Spend rise",
  budget: "Budget",
  blind_spot: "Blind spot",
} as const;

export type Kind = keyof typeof KIND_NAMES;
export const KINDS = Object.keys(KIND_NAMES) as Kind[];

/** Mildest first. */
export const SEVERITIES = ["info", "warning", "critical"] as const;
export type Severity = (typeof SEVERITIES)[number];

export function severityRank(severity: Severity): number {
  return SEVERITIES.indexOf(severity);
}

/** An id begins with its kind, so that a link says what it leads to. */
export function idPrefixOf(kind: Kind): string {
  return `${kind.replaceAll("_", "-")}-`;
}

export function kindOfId(id: string): Kind | undefined {
  return KINDS.find((kind) => id.startsWith(idPrefixOf(kind)));
}
