import { DAY } from "@/lib/time/units";
import { bodiesOf } from "../history";
import { fetchWhole, postAll, timed, watchMemory } from "../measure";
import { report, reportTiming } from "../report";
import type { Bench } from "../suite";

const EXPLAIN_MS = 300;
const SESSION_MS = 100;
const LONG_SESSION_TURNS = 100_000;
const UNIQUELY_TAGGED_TURNS = 500_000;

const EXPLANATIONS = ["explain", "explain?service=video&outcome=starved", "explain?billing=paid&outcome=truncated"];

const OTHER_READS = [
  "/api/v1/sessions",
  "/api/v1/sessions?sort=broken",
  "/api/v1/sessions?sort=duration&service=video",
  "/api/v1/overhead",
  "/api/v1/overhead?service=agent&route=tools",
  "/api/v1/what-if?service=video&route=reply&cap=3000&cap=8000",
  "/sessions",
];

/** No rollup has these fields, so every turn in range is read. */
const READS_OF_RAW_ROWS = [
  "/api/v1/explain?tag.lang=zh",
  "/api/v1/sessions?user=u-4242",
  "/api/v1/sessions?billing=free",
];

async function overHistory(bench: Bench): Promise<void> {
  const { server, targets, freshRange } = await bench.history();
  const peak = watchMemory(server);
  const read = (path: string, length?: number) => (): Promise<void> =>
    fetchWhole(server, `${path}${path.includes("?") ? "&" : "?"}${freshRange(length)}`);

  for (const [period, length] of [
    ["1 day", DAY],
    ["30 days", undefined],
  ] as const) {
    for (const path of EXPLANATIONS) {
      reportTiming(`${period}: ${path}`, await timed(read(`/api/v1/${path}`, length), 7), EXPLAIN_MS);
    }
    for (const path of OTHER_READS) reportTiming(`${period}: ${path}`, await timed(read(path, length), 3));
  }
  for (const path of READS_OF_RAW_ROWS) reportTiming(`30 days: ${path}`, await timed(read(path), 3));

  // Each call asks for another session, from anywhere in the 30 days.
  const { sessions } = await server.read("sessions", `${freshRange()}&sort=duration`);
  const another = (pathOf: (id: string) => string) => (): Promise<void> =>
    fetchWhole(server, pathOf(sessions.pop().session));
  reportTiming("One session", await timed(another((id) => `/api/v1/sessions/${id}`)), SESSION_MS);
  reportTiming("One session's page", await timed(another((id) => `/sessions/one?id=${id}`)), SESSION_MS);
  report("Peak memory", peak(), "MB", { atMost: targets.memory });
}

async function oneLongSession(bench: Bench): Promise<void> {
  const server = await bench.emptyServer();
  const start = Date.now() - DAY;
  const call = { session: "long", model: "gpt-4o", stop_reason: "stop", output_tokens: 300 };
  await server.send(
    Array.from({ length: LONG_SESSION_TURNS }, (_, id) => ({ ...call, id, ts: start + 100 * id, input_tokens: id })),
  );
  const last = `/api/v1/sessions/long?offset=${LONG_SESSION_TURNS - 200}`;
  reportTiming(
    `The end of a session of ${LONG_SESSION_TURNS.toLocaleString("en")} calls`,
    await timed(() => fetchWhole(server, last), 5),
  );
}

async function uniqueTags(bench: Bench): Promise<void> {
  const server = await bench.emptyServer();
  const start = Date.now() - DAY / 2;
  function* turns(): Generator<object> {
    for (let id = 0; id < UNIQUELY_TAGGED_TURNS; id++) {
      yield {
        id,
        ts: start + 10 * id,
        model: "gpt-4o",
        stop_reason: id % 50 ? "stop" : "length",
        tags: { nonce: `n${id}` },
      };
    }
  }
  await postAll(server, bodiesOf(turns(), 10_000), 2);
  const label = `explain, ${UNIQUELY_TAGGED_TURNS.toLocaleString("en")} turns that each have their own tag value`;
  reportTiming(label, await timed(() => fetchWhole(server, "/api/v1/explain"), 3));
}

export async function run(bench: Bench): Promise<void> {
  await overHistory(bench);
  await oneLongSession(bench);
  await uniqueTags(bench);
}
