import { join } from "node:path";
import { Random } from "@/lib/demo/random";
import { openEmbeddedEngine } from "@/lib/store/embedded-engine";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { openStore } from "@/lib/store/store";
import { DAY, HOUR, type Span } from "@/lib/time/units";
import type { TestServer } from "@/tests/support/server";
import { bodiesOf } from "../history";
import { fetchWhole, postAll, secondsOf, timed, watchMemory } from "../measure";
import { report, reportTiming } from "../report";
import type { Bench } from "../suite";

const BROKEN_TURNS = 1_000_000;
const HEALTHY_TURNS = 250_000;
const PAID_SHARE = 0.8;

/** Nearly every reply is cut until `fixedAt`. Each is an action of its own, by one of 300,000 users. */
function* outage({ from, to }: Span, fixedAt: number): Generator<object> {
  const random = new Random(1);
  const turn = (ts: number, broken: boolean): object => ({
    ts: Math.floor(ts),
    id: random.id("call"),
    request_id: random.id("req"),
    user: `u-${random.between(1, 300_000)}`,
    service: "video",
    route: random.pick(["rewrite", "caption"]),
    model: random.pick(["gpt-4o", "claude-sonnet-4-6"]),
    instance: `pod-${random.between(1, 40)}`,
    billing: random.chance(PAID_SHARE) ? "paid" : "free",
    charged: 12,
    input_tokens: random.between(500, 4000),
    output_tokens: broken ? 1500 : random.between(200, 1400),
    max_output_tokens: ts < fixedAt ? 1500 : 8000,
    context_window: 128_000,
    text_length: broken && random.chance(0.4) ? 0 : random.between(20, 900),
    stop_reason: broken ? "length" : "stop",
    duration_ms: random.between(800, 20_000),
    tags: { lang: random.pick(["zh", "en", "ko"]) },
  });
  for (let index = 0; index < BROKEN_TURNS; index++) {
    const ts = from + ((fixedAt - from) * index) / BROKEN_TURNS;
    yield turn(ts, true);
    if (index % 20 === 0) yield turn(ts, false);
  }
  const after = HEALTHY_TURNS - BROKEN_TURNS / 20;
  for (let index = 0; index < after; index++) yield turn(fixedAt + ((to - fixedAt) * index) / after, false);
}

async function countRows(server: TestServer, path: string): Promise<number> {
  const response = await server.request(path);
  if (!response.ok || !response.body) throw new Error(`${path} answered ${response.status}\n${server.output}`);
  let lines = 0;
  for await (const chunk of response.body)
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) lines++;
  return lines - 1;
}

export async function run(bench: Bench): Promise<void> {
  const server = await bench.emptyServer();
  const span = { from: Date.now() - 2 * DAY, to: Date.now() - DAY };
  const fixed_at = span.to - 4 * HOUR;
  await postAll(server, bodiesOf(outage(span, fixed_at), 5000), 2);

  // Rolled up as the background work would within minutes, and restarted so that loading is not in the memory figures.
  await server.stop();
  const store = await openStore(openEmbeddedEngine(join(server.dataDir, "records")));
  await new RollupBuilder(store).buildAll();
  await store.engine.close();
  await server.restart();

  const { id } = await server.write("POST", "incidents", {
    title: "Outage",
    ...span,
    fixed_at,
    filters: { service: ["video"] },
  });
  const files = `/api/v1/incidents/${id}`;
  console.log(
    `  ${BROKEN_TURNS.toLocaleString("en")} broken turns and ${HEALTHY_TURNS.toLocaleString("en")} healthy ones`,
  );
  let peak = watchMemory(server);
  const seconds = { atMost: 5 };
  report(
    "The first report, from the records",
    await secondsOf(() => fetchWhole(server, `${files}/report.md`)),
    "s",
    seconds,
  );
  report("The draft's page", await secondsOf(() => fetchWhole(server, `/incidents/${id}`)), "s", seconds);
  report("Freezing", await secondsOf(() => server.write("POST", `incidents/${id}/freeze`)), "s", seconds);
  report("Peak memory while reporting and freezing", peak(), "MB", { atMost: 1000 });
  for (const path of [`${files}/report.md`, `${files}/report.html`, `/incidents/${id}`]) {
    reportTiming(`Frozen: ${path.replace(id, "ID")}`, await timed(() => fetchWhole(server, path)), 100);
  }

  const { impact } = (await server.read(`incidents/${id}/report.json`)).figures;
  for (const [file, expected] of [
    ["turns.csv", BROKEN_TURNS],
    ["refunds.csv", impact.owed[0].actions],
  ]) {
    await server.restart();
    const idle = watchMemory(server)();
    peak = watchMemory(server);
    const taken = await secondsOf(async () => {
      const rows = await countRows(server, `${files}/${file}`);
      if (rows !== expected) throw new Error(`${file} has ${rows} rows, not ${expected}`);
    });
    report(`${file}, ${expected.toLocaleString("en")} rows`, taken, "s");
    report(`Peak memory while streaming ${file}`, peak(), "MB", { atMost: 1000 }, `idle ${Math.round(idle)}`);
  }
}
