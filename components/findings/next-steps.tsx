import type { ReactNode } from "react";
import { sessionHref } from "@/components/sessions/href";
import { TextLink } from "@/components/ui/link";

import type { View } from "@/components/view/view";
import { may } from "@/lib/auth/roles";
import type { Kind } from "@/lib/findings/kinds";
import { THRESHOLD_NAMES, THRESHOLDS } from "@/lib/findings/thresholds";
import type { Finding, Problem } from "@/lib/findings/types";

import { narrowedView } from "./links";

const TRUNCATION = ["Rates and what-if", "/truncation"] as const;
const WINDOWS = ["Windows and caps", "/windows"] as const;
const SESSIONS = ["Sessions and overhead", "/sessions"] as const;
const COST = ["Cost", "/cost"] as const;

/** The audit that has the rest of the story. */
const AUDITS: Record<Kind, readonly [label: string, path: string]> = {
  cap_not_applied: WINDOWS,
  hidden_cap: TRUNCATION,
  window_mismatch: WINDOWS,
  window_suspect: WINDOWS,
  upstream_smaller: WINDOWS,
  input_clipped: SESSIONS,
  compaction_fault: SESSIONS,
  reasoning_starvation: TRUNCATION,
  empty_replies: TRUNCATION,
  truncation: TRUNCATION,
  futile_retry: SESSIONS,
  runaway_session: SESSIONS,
  request_bloat: SESSIONS,
  cache_collapse: COST,
  paid_broken: COST,
  free_cost_rise: COST,
  errors: TRUNCATION,
  refusals: TRUNCATION,
  spend_rise: COST,
  heavy_user: COST,
  blind_spot: ["What each service sends", "/sources"],
};

/** `view` is narrowed to the finding. */
export function NextSteps({ view, finding, problem }: { view: View; finding: Finding; problem: Problem }): ReactNode {
  const { kind, place } = finding;
  const [label, path] = AUDITS[kind];
  const service = place.service?.[0] ?? "";
  const paid = problem.findings.find((member) => member.kind === "paid_broken");
  const [session] = [finding, ...problem.findings].flatMap((member) => member.sessions);
  const tunable = may(view.caller, "admin") && THRESHOLD_NAMES.some((name) => THRESHOLDS[name].kind === kind);
  // A route's window and cap are told by its siblings'.
  const widened = path === "/windows" ? { route: null, provider: null, model: null } : { session: null };
  const links: (readonly [string, string] | false | "" | undefined)[] = [
    paid && ["Refund list", refundsHref(view, paid)],
    session && ["The worst session", sessionHref(view, { service, session })],
    [label, path === "/sources" ? path : view.link(path, widened)],
    tunable && ["Change the threshold", `/settings/thresholds#${kind}`],
  ];
  return (
    <ul className="flex flex-wrap gap-x-5 gap-y-1.5">
      {links.map(
        (link) =>
          link && (
            <li key={link[0]} className="wrap-anywhere">
              <TextLink href={link[1]}>{link[0]}</TextLink>
            </li>
          ),
      )}
    </ul>
  );
}

function refundsHref(view: View, paid: Finding): string {
  return narrowedView(view, paid).link("/turns", { ...paid.scope, only: "undelivered" });
}
