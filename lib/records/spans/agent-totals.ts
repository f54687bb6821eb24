import { type Line, tellsOfCall } from "./lines";
import { endTime, isRoot, runsWithin, type Trace } from "./trace";

export const REMAINDER = "remainder";

/** Keeps the work linear where very many agents run at once. */
const MOST_COMPARED = 200;

const middleTime = (line: Line): number => (line.turn.ts + endTime(line)) / 2;

/** The index of the first line whose middle is not before `time`. */
function findFirstFrom(sorted: readonly Line[], time: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const half = (low + high) >>> 1;
    if (middleTime(sorted[half] as Line) < time) low = half + 1;
    else high = half;
  }
  return low;
}

function mayInclude(agent: Line, line: Line, trace: Trace): boolean {
  const [own, other] = [agent.turn.output_tokens ?? 0, line.turn.output_tokens ?? 0];
  if (line === agent || other > own) return false;
  // Of two agents that could each be inside the other, one has to stay.
  const fits =
    line.role !== "agent" ||
    (runsWithin(line, agent) && (other < own || !runsWithin(agent, line) || line.key < agent.key));
  return fits && trace.isBeneath(line, agent) !== false;
}

/**
 * The agents' spans whose totals repeat what is counted beneath them. The spans in between may never arrive, so a call
 * that ran meanwhile is taken to be the agent's unless their ancestors show otherwise.
 */
export function findRepeatedTotals(trace: Trace): Line[] {
  const agents = trace.lines.filter(({ role }) => role === "agent");
  if (agents.length === 0) return [];
  const counted = trace.lines
    .filter((line) => tellsOfCall(line) && (line.turn.input_tokens || line.turn.output_tokens))
    .sort((a, b) => middleTime(a) - middleTime(b));
  const aboveCounted = trace.findSpansAbove(counted);
  const hasStray = counted.some((line) => trace.ancestors(line).at(-1) !== "");
  return agents.filter((agent) => {
    if (aboveCounted.has(agent.key) || (hasStray && isRoot(agent))) return true;
    const isTimed = agent.turn.duration_ms !== undefined;
    const from = isTimed ? findFirstFrom(counted, agent.turn.ts) : 0;
    const to = isTimed ? findFirstFrom(counted, endTime(agent) + 1) : counted.length;
    const meanwhile = counted.slice(from, Math.min(to, from + MOST_COMPARED));
    return meanwhile.some((line) => mayInclude(agent, line, trace));
  });
}
