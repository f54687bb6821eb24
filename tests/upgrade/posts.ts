import { asProtobuf, span, traces } from "../formats/otlp-exports";
import { INGEST_KEY, ndjson, type TestServer } from "../support/server";

// What every kept release was sent. Its data cannot be written again, so add to this only with a new release.

export const T0 = Date.UTC(2026, 10, 2, 10);
export const RANGE = { from: String(T0 - 3_600_000), to: String(T0 + 86_400_000) };
const at = (seconds: number) => new Date(T0 + seconds * 1000).toISOString();

const video = Array.from({ length: 120 }, (_, n) => ({
  id: `call-${n}`,
  ts: at(30 * n),
  env: "prod",
  instance: `pod-${n % 2}`,
  route: "rewrite",
  version: "1.4",
  provider: "openai",
  model: n % 10 === 9 ? "inhouse-8b" : "gpt-4o",
  session: `s-${n % 7}`,
  user: `用户-${n % 5}`,
  request_id: `req-${n}`,
  billing: ["paid", "free", "refunded"][n % 3],
  stop_reason: n % 4 === 0 ? "length" : "stop",
  input_tokens: 2000 + n,
  cache_read_tokens: 1000,
  output_tokens: n % 4 === 0 ? 1500 : 300 + n,
  reasoning_tokens: 100,
  max_output_tokens: 1500,
  text_length: 40,
  context_window: 200_000,
  duration_ms: 900,
  charged: 3,
  tags: { lang: n % 4 === 0 ? "zh" : "en" },
}));

const events = [
  { type: "startup", ts: at(-60), model: "gpt-4o", context_window: 1_000_000 },
  { type: "marker", ts: at(600), title: "Deploy 1.4" },
  { type: "compaction", ts: at(700), session: "s-1", tokens_before: 9000, tokens_after: 2000 },
  { type: "context", ts: at(800), context_tokens: 35_753, context_window: 200_000 },
];

const plain = { ts: at(5), model: "gpt-4o", stop_reason: "stop", input_tokens: 1000, output_tokens: 100 };

/** None has an id, and all but the last share a second and a model. */
export const WITHOUT_IDS = [
  plain,
  plain,
  { ...plain, output_tokens: 200 },
  { ...plain, output_tokens: 300, instance: "pod-a" },
  { ...plain, ts: at(6), stop_reason: "server_timeout" },
];

/** Sent after the backup, in quick succession and just before a kill, so that they are left in the journal. */
export const JOURNALLED = [1, 2, 3, 4].map((n) => ({ ...plain, id: `late-${n}`, ts: at(-7200), service: "late" }));

const failures = [
  { id: "too-long", ts: at(1), model: "gpt-4o", input_tokens: 200_000, error: "input exceeds the context window" },
  { id: "limited", ts: at(2), model: "gpt-4o", input_tokens: 1000, error: "Error code: 429 - slow down" },
  { id: "broke", ts: at(3), model: "gpt-4o", input_tokens: 1000, error: "HTTP 500: the server had an error" },
  { id: "free", ts: at(4), model: "gpt-4o", stop_reason: "stop", output_tokens: 10, cost_usd: 0 },
];

const piReply = {
  type: "message",
  id: "e1",
  timestamp: at(9),
  message: {
    role: "assistant",
    content: [{ type: "text", text: "Done" }],
    api: "anthropic-messages",
    provider: "anthropic",
    model: "claude-sonnet-4-5",
    usage: { input: 10, output: 300, cacheRead: 20_000, cacheWrite: 0, cost: { total: 0.01053 } },
    stopReason: "stop",
    timestamp: T0 + 7000,
  },
};

const TEXTS = {
  video: ndjson([...video, ...events]),
  plain: ndjson(WITHOUT_IDS),
  failures: ndjson(failures),
  table: `ts,model,stop_reason,output_tokens\n${at(1)},gpt-4o,length,50\n${at(1)},gpt-4o,length,50\n`,
  logfmt: `time=${at(1)} model=gpt-4o stop_reason=stop output_tokens=70\n`,
  pi: ndjson([piReply]),
};

const call = {
  "gen_ai.operation.name": "chat",
  "gen_ai.request.model": "gpt-4o",
  "gen_ai.usage.input_tokens": 2000,
  "gen_ai.usage.output_tokens": 1500,
  "gen_ai.usage.cost": 0.42,
  "gen_ai.response.finish_reasons": ["length"],
};

export async function postAll(server: TestServer) {
  for (const [service, text] of Object.entries(TEXTS)) {
    const { skipped, rejected } = await (await server.post(text, { service })).json();
    if (skipped + rejected !== 0) throw new Error(`Not all of ${service} was accepted`);
  }
  const headers = { "content-type": "application/x-protobuf" };
  const body = asProtobuf("traces", traces([span(T0, call)]));
  const answer = await server.request("/v1/traces?service=traced", { method: "POST", key: INGEST_KEY, headers, body });
  if (!answer.ok) throw new Error(`The span was answered with ${answer.status}`);
}
