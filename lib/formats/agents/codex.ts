import type { Draft } from "@/lib/records/fields";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { EARLIEST_TS } from "@/lib/records/unchecked";
import { SECOND } from "@/lib/time/units";
import { type Format, type Reading, skip } from "../format";
import { objectOf, stampOf, textOf } from "../json";
import { readUsage } from "../usage";
import { type Calls, type Identified, identifyCompaction, identifyCount, identifyRecord } from "./codex-calls";
import { type Timeline, valueAt, withValue } from "./timeline";

const NOT_A_CALL = "not the usage line of a model call";

/** A fork writes its parent's lines at once, and no call of its own can end this soon. */
const REPLAY_TIME = SECOND;

/** What a rollout's usage lines leave out. */
type Rollout = {
  session?: string;
  began?: number;
  /** The earliest known session whose lines this one replays. */
  forkedFrom?: string;
  /** The thread that started it, or started `forkedFrom`, as a sub-agent. That one's lines may be replayed too. */
  spawnedBy?: string;
  /** No copy of its calls is older. */
  historyBegan?: number;
  version?: string;
  provider?: string;
  route?: string;
  models?: Timeline;
  tiers?: Timeline;
  calls?: Calls;
};

type LineReader = (payload: JsonObject, time: number, rollout: Rollout) => Reading;

function isReplayed(time: number, { began, forkedFrom, spawnedBy }: Rollout): boolean {
  return (forkedFrom ?? spawnedBy) !== undefined && began !== undefined && time < began + REPLAY_TIME;
}

/** A fork replays the first lines of all its ancestors, right after its own. */
function isAncestor(session: string | undefined, began: number, time: number, rollout: Rollout): boolean {
  const { forkedFrom, spawnedBy, began: forked = 0 } = rollout;
  if (session === rollout.session || (forkedFrom ?? spawnedBy) === undefined) return false;
  const isNamed = session === forkedFrom || session === spawnedBy;
  return (isNamed || began < forked) && (time >= forked || rollout.calls?.count === undefined);
}

const readSession: LineReader = (payload, time, rollout) => {
  const session = textOf(payload.id);
  const began = stampOf(payload.timestamp) ?? time;
  const forkedFrom = textOf(payload.forked_from_id);
  const { subagent } = objectOf(payload.source);
  const spawnedBy = textOf(payload.parent_thread_id ?? objectOf(objectOf(subagent).thread_spawn).parent_thread_id);
  const historyBegan = (forkedFrom ?? spawnedBy) === undefined ? began : EARLIEST_TS;
  if (isAncestor(session, began, time, rollout)) {
    // Without a time of its own, the line has that of the replay.
    const known = "timestamp" in payload ? historyBegan : EARLIEST_TS;
    return {
      skipped: NOT_A_CALL,
      state: { ...rollout, forkedFrom: forkedFrom ?? session, spawnedBy, historyBegan: known },
    };
  }
  // Its later lines may have come first. Read from its start, it needs only the ids that it cannot work out again.
  const kept = (rollout.session ?? session) === session ? rollout : {};
  const state: Rollout = {
    ...kept,
    session,
    began: time,
    forkedFrom,
    spawnedBy,
    historyBegan,
    version: textOf(payload.cli_version),
    provider: textOf(payload.model_provider),
    route: subagent === undefined ? textOf(payload.source) : "subagent",
    calls: { remembered: kept.calls?.remembered },
  };
  return { skipped: NOT_A_CALL, state };
};

const readSettings: LineReader = (settings, time, rollout) => {
  const model = textOf(settings.model);
  const state = { ...rollout };
  if (model !== undefined) state.models = withValue(rollout.models, time, model);
  if ("service_tier" in settings) state.tiers = withValue(rollout.tiers, time, textOf(settings.service_tier) ?? "");
  return { skipped: NOT_A_CALL, state };
};

/** The session that made the first call in this rollout's running totals. */
function firstSession(time: number, rollout: Rollout): string {
  return rollout.forkedFrom ?? (isReplayed(time, rollout) ? rollout.spawnedBy : rollout.session) ?? "";
}

function readCall({ id, calls }: Identified, fields: Draft, time: number, rollout: Rollout): Reading {
  const state = { ...rollout, calls };
  if (id === undefined) return { skipped: NOT_A_CALL, state };
  fields.id = id;
  fields.model = valueAt(rollout.models, time);
  fields.service_tier = valueAt(rollout.tiers, time);
  fields.session = rollout.session;
  fields.version = rollout.version;
  fields.provider = rollout.provider;
  fields.route = rollout.route;
  return {
    fields,
    state,
    piece: { repeats: true, since: rollout.historyBegan ?? EARLIEST_TS },
    whyNoModel:
      "Codex names the model in an earlier turn_context line, which never arrived: send the rollout from its start",
  };
}

const readCount: LineReader = ({ info }, time, rollout) => {
  if (!isJsonObject(info)) return skip(NOT_A_CALL);
  const fields = readUsage(info.last_token_usage);
  fields.context_window = info.model_context_window;
  return readCall(identifyCount(info, time, firstSession(time, rollout), rollout.calls ?? {}), fields, time, rollout);
};

const readRecord: LineReader = (payload, time, rollout) => {
  const call = identifyRecord(payload, time, firstSession(time, rollout), rollout.calls ?? {});
  return readCall(call, readUsage(payload.usage), time, rollout);
};

const readCompactionCall: LineReader = (payload, time, rollout) => {
  const call = identifyCompaction(payload, rollout.calls ?? {});
  return readCall(call, { ...readUsage(call.usage), purpose: "compaction" }, time, rollout);
};

const readCompaction: LineReader = (_payload, time, rollout) => {
  // A compaction's own call is not in the totals that follow.
  const state = { ...rollout, calls: { ...rollout.calls, expected: rollout.calls?.count?.totals } };
  if (isReplayed(time, rollout)) return { skipped: "a fork's copy of a compaction in another session", state };
  return { fields: { type: "compaction", session: rollout.session, model: valueAt(rollout.models, time) }, state };
};

/** By the type of a line or, for an event, of its payload. */
const READERS = new Map<unknown, LineReader>([
  ["session_meta", readSession],
  ["turn_context", readSettings],
  [
    "thread_settings_applied",
    (event, ...rest) => readSettings({ service_tier: objectOf(event.thread_settings).service_tier }, ...rest),
  ],
  ["token_count", readCount],
  ["token_usage_record", readRecord],
  ["compacted", readCompaction],
  ["compaction_call", readCompactionCall],
]);

function findReader(line: JsonObject): LineReader | undefined {
  return READERS.get(line.type === "event_msg" ? objectOf(line.payload).type : line.type);
}

export const codex: Format = {
  name: "Codex",
  recognises: (line) =>
    isJsonObject(line.payload) &&
    (line.type === "response_item" || line.type === "event_msg" || findReader(line) !== undefined),
  split: (line) =>
    line.type === "compacted" && textOf(objectOf(line.payload).compaction_response_id)
      ? [line, { ...line, type: "compaction_call" }]
      : undefined,
  // Its lines do not name their session, so only the file tells two rollouts apart.
  stateKey: (line, file) => (findReader(line) ? file : undefined),
  read: (line, state = {}) =>
    findReader(line)?.(objectOf(line.payload), stampOf(line.timestamp) ?? 0, state as Rollout) ?? skip(NOT_A_CALL),
};
