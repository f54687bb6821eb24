import { hash } from "node:crypto";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { type Format, type Reading, skip } from "../format";
import { objectOf, stampOf, textOf } from "../json";
import { usageFields } from "../usage";

const LINE_TYPES: readonly unknown[] = ["session_meta", "turn_context", "response_item", "event_msg", "compacted"];
const MOST_MODEL_CHANGES = 100;
const NOT_A_CALL = "not the usage line of a model call";

/** What a rollout's usage lines leave out. Models are kept with their times, so that a resent batch reads the same. */
type Rollout = {
  session?: string;
  forkedFrom?: string;
  version?: string;
  provider?: string;
  route?: string;
  models?: [since: number, model: string][];
};

function modelAt({ models = [] }: Rollout, time: number): string | undefined {
  return models.findLast(([since]) => since <= time)?.[1];
}

function readSession(payload: JsonObject, rollout: Rollout): Reading {
  const session = textOf(payload.id);
  // A fork replays its parent's first line too.
  if (session === rollout.session || session === rollout.forkedFrom) return skip(NOT_A_CALL);
  const state: Rollout = {
    session,
    forkedFrom: textOf(payload.forked_from_id),
    version: textOf(payload.cli_version),
    provider: textOf(payload.model_provider),
    route: textOf(payload.source),
  };
  return { skipped: NOT_A_CALL, state };
}

function readModel(model: string | undefined, time: number, rollout: Rollout): Reading {
  if (model === undefined || model === modelAt(rollout, time)) return skip(NOT_A_CALL);
  const models = [...(rollout.models ?? []), [time, model] as [number, string]].sort(([a], [b]) => a - b);
  return { skipped: NOT_A_CALL, state: { ...rollout, models: models.slice(-MOST_MODEL_CHANGES) } };
}

function countsOf(usage: JsonObject): string {
  return JSON.stringify([usage.input_tokens, usage.cached_input_tokens, usage.output_tokens, usage.total_tokens]);
}

/**
 * Usage lines are written again with new times, and replayed in forks, so a call is known by its counts and the
 * running totals. Only a first call, which has no history to tell it from another session's, needs its session too.
 */
function idOf(info: JsonObject, rollout: Rollout): string {
  const last = countsOf(objectOf(info.last_token_usage));
  const total = countsOf(objectOf(info.total_token_usage));
  const history = last === total ? (rollout.forkedFrom ?? rollout.session ?? "") : total;
  return `codex-${hash("sha256", last + history, "base64url").slice(0, 16)}`;
}

function readUsage(info: JsonObject, time: number, rollout: Rollout): Reading {
  const usage = objectOf(info.last_token_usage);
  // Codex marks a full window with usage that has only a total.
  if (!usage.input_tokens && !usage.output_tokens) return skip(NOT_A_CALL);
  const fields = usageFields({
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cached_input_tokens,
    cacheWrite: usage.cache_write_input_tokens,
    reasoning: usage.reasoning_output_tokens,
  });
  fields.id = idOf(info, rollout);
  fields.model = modelAt(rollout, time);
  fields.context_window = info.model_context_window;
  fields.session = rollout.session;
  fields.version = rollout.version;
  fields.provider = rollout.provider;
  fields.route = rollout.route;
  return {
    fields,
    piece: { repeats: true },
    whyNoModel:
      "Codex names the model in an earlier turn_context line, which never arrived: send the rollout from its start",
  };
}

export const codex: Format = {
  name: "Codex",
  recognises: (line) => isJsonObject(line.payload) && LINE_TYPES.includes(line.type),
  // Its lines do not name their session, so only the file tells two rollouts apart.
  stateKey: (_line, file) => file,
  read(line, state = {}) {
    const payload = objectOf(line.payload);
    const rollout = state as Rollout;
    const time = stampOf(line.timestamp) ?? 0;
    if (line.type === "session_meta") return readSession(payload, rollout);
    if (line.type === "turn_context") return readModel(textOf(payload.model), time, rollout);
    if (line.type === "compacted") {
      return { fields: { type: "compaction", session: rollout.session, model: modelAt(rollout, time) } };
    }
    return payload.type === "token_count" ? readUsage(objectOf(payload.info), time, rollout) : skip(NOT_A_CALL);
  },
};
