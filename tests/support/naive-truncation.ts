import { ratio, sum } from "./naive-records";

const OUTCOMES = "aborted error filtered starved truncated suspect unknown tool_call empty complete".split(" ");

const count = (turns, outcome) => turns.filter((turn) => turn.outcome === outcome).length;
const counts = (turns, outcomes) => Object.fromEntries(outcomes.map((outcome) => [outcome, count(turns, outcome)]));

export function naiveTruncation(turns) {
  const judged = turns.filter((turn) => turn.judged);
  const measured = judged.filter((turn) => turn.text_length !== undefined);
  const calls = turns.filter((turn) => turn.purpose !== "probe" && turn.purpose !== "remainder");
  return {
    turns: turns.length,
    judged: judged.length,
    outcomes: counts(turns, OUTCOMES),
    truncation_rate: ratio(count(judged, "truncated") + count(judged, "starved"), judged.length),
    suspect_rate: ratio(count(judged, "suspect"), judged.length),
    empty_rate: ratio(count(measured, "empty"), measured.length),
    judged_outcomes: counts(judged, ["truncated", "starved", "empty", "suspect"]),
    judged_with_text_length: measured.length,
    judged_refusals: count(judged, "filtered"),
    refusal_rate: ratio(count(judged, "filtered"), judged.length),
    calls: calls.length,
    failed_calls: count(calls, "error"),
    error_rate: ratio(count(calls, "error"), calls.length),
  };
}

export function naiveRecovery(turns) {
  const met = (fate) => turns.filter((turn) => turn.fate === fate).length;
  return {
    broken: turns.filter((turn) => turn.broken).length,
    recovered: met("recovered"),
    broke_again: met("broke_again"),
    undelivered: met("undelivered"),
  };
}

function reasoningShare(turns) {
  const reporting = turns.filter((turn) => turn.reasoning_tokens !== undefined);
  return ratio(
    sum(reporting, (turn) => turn.reasoning_tokens),
    sum(reporting, (turn) => turn.output_tokens),
  );
}

/** `edges` are the bars that were drawn; what is in each is worked out here. */
export function naiveLengths(turns, edges) {
  const counted = turns.filter((turn) => turn.judged && turn.output_tokens !== undefined);
  const tally = (some) => ({ turns: some.length, cut: some.filter((turn) => turn.cut).length });
  const caps = [...new Set(counted.map((turn) => turn.max_output_tokens))].map((cap) => {
    const under = counted.filter((turn) => turn.max_output_tokens === cap);
    return { cap: cap ?? null, ...tally(under), longest: Math.max(...under.map((turn) => turn.output_tokens)) };
  });
  return {
    turns: counted.length,
    bars: edges.map(({ from, to }) => ({
      from,
      to,
      ...tally(counted.filter(({ output_tokens }) => output_tokens >= from && (to === null || output_tokens < to))),
    })),
    caps: caps.sort((a, b) => b.cut - a.cut || b.turns - a.turns || (a.cap ?? -1) - (b.cap ?? -1)).slice(0, 3),
    reasoning_share: reasoningShare(counted),
    reasoning_share_of_cut: reasoningShare(counted.filter((turn) => turn.cut)),
  };
}
