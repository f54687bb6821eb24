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

const sameRow = (a, b) => ["env", "service", "route", "provider", "model"].every((field) => a[field] === b[field]);
const lineageOf = (turn) => [turn.env, turn.service, turn.route, plainModel(turn.model ?? "")];

/** The turns that show a mismatching turn's fault to be over. `lineage` is in time order. */
function proofsOfEnd(turn, lineage, startups, byInstance) {
  const row = lineage.filter((each) => sameRow(each, turn));
  const tookOver = (each) => {
    const first = lineage.find((other) => sameRow(other, each)).ts;
    return each.declared !== null && first > row[0].ts && first >= row.at(-1).ts - 5 * MINUTE;
  };
  const healthy = lineage.filter(
    (each) => each.context_window !== undefined && !each.mismatches && (sameRow(each, turn) || tookOver(each)),
  );
  const restart = startups.find((each) => each.ts > turn.ts && applies({ ...each, version: undefined }, turn));
  const own = row.filter((each) => each.instance === turn.instance);
  const [first, last] = [own[0].ts, own.at(-1).ts];
  const replaces = (each) => {
    if (!turn.instance || !each.instance) return false;
    const start = startups.find(
      (other) => other.instance === each.instance && applies({ ...other, version: undefined, model: undefined }, each),
    );
    const born = Math.min(start?.ts ?? Infinity, lineage.find((other) => other.instance === each.instance).ts);
    const wait = start && own.length > 1 ? Math.min(15 * MINUTE, (3 * (last - first)) / (own.length - 1)) : 15 * MINUTE;
    return born > first && born > last - 5 * MINUTE && each.ts > last + Math.floor(wait);
  };
  const follows = (each) =>
    (!byInstance || each.instance === turn.instance) && (each.ts > turn.ts + 15 * MINUTE || each.ts >= restart?.ts);
  return healthy.filter((each) => follows(each) || replaces(each));
}

/** The turn whose window a row gives. */
function shownIn(turns, endOf) {
  const wrong = turns.filter((turn) => turn.mismatches);
  if (wrong.findLast((turn) => endOf(turn).length === 0)) return wrong.at(-1);
  const latest = turns.findLast((turn) => turn.context_window !== undefined);
  return latest?.mismatches ? endOf(latest).at(-1) : (latest ?? turns.at(-1));
}

function statusOf(shown, wrong) {
  if (shown.context_window === undefined) return "unobserved";
  if (shown.mismatches) return "mismatch";
  if (shown.declared === null) return "undeclared";
  return wrong.length > 0 ? "resolved" : "match";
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

function rowOf(turns, startups, everyTurnInRange, endOf) {
  const last = turns.at(-1);
  const wrong = turns.filter((turn) => turn.mismatches);
  const shown = shownIn(turns, endOf);
  const status = statusOf(shown, wrong);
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
  const { model: models, ...filters } = selection.filters;
  const isSpelling = (turn) => models?.some((model) => plainModel(model) === plainModel(turn.model ?? "")) ?? true;
  const judged = selected(all, { ...selection, filters })
    .filter(isSpelling)
    .map((turn) => {
      const declared = turn.declared_window ?? declaredBy(startups, "context_window", turn);
      return {
        ...turn,
        declared,
        mismatches: declared !== null && Math.abs(turn.context_window - declared) > declared / 10,
      };
    });
  const inRange = selected(turns, { ...selection, filters: {} });
  const lineages = [...groupedBy(judged, lineageOf).values()];
  const endOf = (turn) =>
    proofsOfEnd(
      turn,
      lineages.find((lineage) => lineage.includes(turn)),
      startups,
      byInstance,
    );
  const rows = groupedBy(selected(judged, selection), (t) => [
    t.env,
    t.service,
    t.route,
    t.provider,
    t.model,
    byInstance && t.instance,
  ]);
  return [...rows.values()].map((row) => ({
    ...rowOf(row, startups, inRange, endOf),
    ...(byInstance && { instance: row[0].instance ?? null }),
  }));
}
