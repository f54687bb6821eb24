import type { ReactNode } from "react";
import { linkOnset } from "@/components/compare/links";
import { sessionHref } from "@/components/sessions/href";
import { TextLink } from "@/components/ui/link";
import type { Changes } from "@/components/view/address";
import type { View } from "@/components/view/view";
import { may } from "@/lib/auth/roles";
import type { Kind } from "@/lib/findings/kinds";
import { THRESHOLD_NAMES, THRESHOLDS } from "@/lib/findings/thresholds";
import type { Finding, Problem } from "@/lib/findings/types";
import { iso } from "@/lib/time/units";
import { spanEpisodes } from "./impact-stats";
import { coverAll, narrowedView, thresholdsHref } from "./links";

const TRUNCATION = ["Rates and reply lengths", "/truncation"] as const;
const WINDOWS = ["Windows and caps", "/windows"] as const;
const SESSIONS = ["Sessions and overhead", "/sessions"] as const;
const COST = ["Cost", "/cost"] as const;

/** The audit that has the rest of the story. */
const AUDITS: Record<Kind, readonly [label: string, path: string, changes?: Changes]> = {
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
  errors: [
    "This model's errors in every service",
    "/turns",
    { outcome: "error", env: null, service: null, route: null },
  ],
  refusals: [
    "Refusals on every route and model",
    "/turns",
    { outcome: "filtered", route: null, provider: null, model: null },
  ],
  spend_rise: ["Spend by route and model", "/cost", { group_by: "route,model" }],
  heavy_user: ["What this user cost", "/cost", { group_by: "route,model" }],
  budget: ["Spend by route and model", "/cost", { group_by: "route,model" }],
  blind_spot: ["What each service sends", "/sources"],
};

/** Of every place in the problem, from where each began, so that the range leaves nobody out. */
function refundsHref(view: View, { findings, episodes }: Problem): string | false {
  const paid = findings.filter(({ kind }) => kind === "paid_broken");
  if (paid.length === 0) return false;
  const ids = new Set(paid.map(({ id }) => id));
  const { from, to } = spanEpisodes(episodes.filter(({ finding }) => ids.has(finding)));
  const range = { from: iso(from), to: paid.some(({ live }) => live) ? null : iso(to) };
  return view.link("/turns", {
    ...coverAll(paid.map(({ scope }) => scope)),
    ...range,
    stop_reason: null,
    outcome: null,
    only: "owed",
  });
}

/** While the fault lasts the range stays open, so that a trial at a higher cap counts as soon as it runs. */
function whatIfHref(narrowed: View, { live }: Finding): string {
  return `${narrowed.link("/truncation", { session: null, to: live ? null : undefined })}#what-if`;
}

export function NextSteps({ view, finding, problem }: { view: View; finding: Finding; problem: Problem }): ReactNode {
  const { kind, place, scope } = finding;
  const narrowed = narrowedView(view, finding);
  const [label, path, changes] = AUDITS[kind];
  const withSession = [finding, ...problem.findings].find(({ sessions }) => sessions.length > 0);
  const worst = withSession && {
    service: withSession.place.service?.[0] ?? "",
    session: withSession.sessions[0] ?? "",
  };
  const tunable = may(view.caller, "admin") && THRESHOLD_NAMES.some((name) => THRESHOLDS[name].kind === kind);
  // A route's window and cap are told by its siblings'.
  const widened = path === "/windows" ? { route: null, provider: null, model: null } : { session: null };
  const narrowing = kind === "budget" ? scope : { user: scope.user };
  const links: (readonly [string, string | false | undefined])[] = [
    ["Refund list", refundsHref(view, problem)],
    ["Which cap?", path === "/truncation" && kind !== "empty_replies" && whatIfHref(narrowed, finding)],
    ["The worst session", worst && sessionHref(narrowedView(view, withSession), worst)],
    [label, path === "/sources" ? path : narrowed.link(path, { ...widened, ...narrowing, ...changes })],
    linkOnset(view, finding),
    ["This user's sessions", kind === "heavy_user" && narrowed.link("/sessions", { user: scope.user })],
    ["Budgets and their forecasts", kind === "budget" && "/cost/budgets"],
    ["Change the threshold", tunable && `${thresholdsHref(place.service?.[0])}#${kind}`],
  ];
  return (
    <ul className="flex flex-wrap gap-x-5 gap-y-1.5">
      {links.map(
        ([words, href]) =>
          href && (
            <li key={words} className="wrap-anywhere">
              <TextLink href={href}>{words}</TextLink>
            </li>
          ),
      )}
    </ul>
  );
}
