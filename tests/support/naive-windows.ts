import { extremeOf, groupedBy, plainModel, selected } from "./naive-records";

const MINUTE = 60_000;

const appliesButForModel = (startup, turn) =>
  startup.service === turn.service &&
  ["env", "instance", "route", "version"].every((field) => !startup[field] || startup[field] === turn[field]);

const applies = (startup, turn) =>
  appliesButForModel(startup, turn) && (!startup.model || plainModel(startup.model) === plainModel(turn.model ?? ""));

const score = ({ model, instance, route, version }) => 8 * !!model + 4 * !!instance + 2 * !!route + !!version;

function declaredBy(startups, setting, turn) {
  const earlier = startups.filter((each) => each.ts <= turn.ts && each[setting] !== undefined && applies(each, turn));
  const lastStart = earlier.filter((each) => each.ts >= earlier.at(-1).ts - 5 * MINUTE);
  return lastStart.sort((a, b) => score(b) - score(a) || b.ts - a.ts)[0]?.[setting] ?? null;
}

function asTurn(reading, startups) {
  const lender = startups.findLast((each) => each.ts <= reading.ts && each.model && appliesButForModel(each, reading));
  return {
    ...reading,
    model: reading.model ?? lender?.model,
    input_tokens: reading.context_tokens,
    outcome: "unknown",
  };
}

function statusOf(turns, latest, startups) {
  if (!latest) return "unobserved";
  const restarted = (turn) => startups.some((each) => each.ts > turn.ts && each.ts <= latest.ts && applies(each, turn));
  if (turns.some((turn) => turn.mismatches && turn.ts >= latest.ts - 15 * MINUTE && !restarted(turn)))
    return "mismatch";
  if (latest.declared === null) return "undeclared";
  return turns.some((turn) => turn.mismatches) ? "resolved" : "match";
}

const promptSize = (turn) => turn.context_tokens ?? turn.input_tokens;

function proofBy(turns) {
  const answered = turns.filter((turn) => turn.type === "turn" && !["error", "aborted"].includes(turn.outcome));
  const refused = turns.filter((turn) => turn.error?.startsWith("prompt is too long"));
  return {
    largest_accepted: extremeOf(Math.max, answered.map(promptSize)),
    smallest_rejected: extremeOf(
      Math.min,
      refused.map((turn) => promptSize(turn) || Number(/\d+/.exec(turn.error))),
    ),
  };
}

function rowOf(turns, startups, everyTurnInRange) {
  const last = turns.at(-1);
  const latest = turns.findLast((turn) => turn.context_window !== undefined);
  const status = statusOf(turns, latest, startups);
  const wrong = turns.filter((turn) => turn.mismatches);
  const shown = status === "mismatch" ? wrong.at(-1) : (latest ?? last);
  const upstream = everyTurnInRange.filter(
    (turn) => turn.provider === last.provider && plainModel(turn.model) === plainModel(last.model ?? ""),
  );
  const caps = turns.filter((turn) => turn.judged).map((turn) => turn.max_output_tokens);
  const highest = (field) =>
    extremeOf(
      Math.max,
      turns.map((turn) => turn[field]),
    );
  return {
    ...Object.fromEntries(["env", "service", "route", "provider", "model"].map((name) => [name, last[name] ?? null])),
    status,
    instances: new Set(turns.map((turn) => turn.instance)).size,
    mismatched_instances: new Set(wrong.map((turn) => turn.instance)).size,
    declared: shown.declared,
    runtime: shown.context_window ?? null,
    turns: turns.length,
    mismatched_turns: wrong.length,
    first_mismatch: wrong[0] ? new Date(wrong[0].ts).toISOString() : null,
    last_mismatch: wrong[0] ? new Date(wrong.at(-1).ts).toISOString() : null,
    ...proofBy(last.provider ? upstream : turns),
    peak_context: extremeOf(Math.max, turns.map(promptSize)),
    compact_at: declaredBy(startups, "compact_at", shown),
    cap: {
      declared: declaredBy(startups, "max_output_tokens", last),
      lowest_sent: extremeOf(Math.min, caps),
      highest_sent: extremeOf(Math.max, caps),
      turns_with: caps.filter((cap) => cap !== undefined).length,
      turns_without: caps.filter((cap) => cap === undefined).length,
      cut_turns: turns.filter((turn) => turn.cut).length,
      longest_output: highest("output_tokens"),
    },
  };
}

export function naiveWindows({ turns, readings, startups }, selection, byInstance) {
  const all = [...turns, ...readings.map((reading) => asTurn(reading, startups))].sort((a, b) => a.ts - b.ts);
  const judged = selected(all, selection).map((turn) => {
    const declared = turn.declared_window ?? declaredBy(startups, "context_window", turn);
    return {
      ...turn,
      declared,
      mismatches: declared !== null && Math.abs(turn.context_window - declared) > declared / 10,
    };
  });
  const inRange = selected(turns, { ...selection, filters: {} });
  const rows = groupedBy(judged, (t) => [t.env, t.service, t.route, t.provider, t.model, byInstance && t.instance]);
  return [...rows.values()].map((row) => ({
    ...rowOf(row, startups, inRange),
    ...(byInstance && { instance: row[0].instance ?? null }),
  }));
}
