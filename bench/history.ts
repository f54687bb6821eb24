import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openEmbeddedEngine } from "@/lib/store/embedded-engine";
import type { Engine } from "@/lib/store/engine";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { during, sql } from "@/lib/store/sql";
import { openStore } from "@/lib/store/store";
import { DAY, HOUR, type Span } from "@/lib/time/units";
import { ndjson, TestServer } from "@/tests/support/server";
import { copyForward } from "./copy-forward";
import { postAll, secondsOf, type Timing, timed, watchMemory } from "./measure";
import { report } from "./report";
import { type TrafficShape, traffic } from "./traffic";

const DAYS = 30;
const LARGE = 10_000_000;
const RECORDS_PER_POST = 5000;

/** A server that holds 30 days of traffic, all rolled up. */
export interface History extends TrafficShape {
  server: TestServer;
  span: Span;
  /** What one plain `FINAL` scan of the same 30 days takes, with no server in the way. */
  scan: Timing;
  /** For a main API read and a page in milliseconds, and for memory in MB. */
  targets: { read: number; page: number; memory: number };
  /** What the four ids of all turns take on disk. */
  idBytes: number;
  /** `from` and `to` parameters for about the last `length` milliseconds, different at every call. */
  freshRange(length?: number): string;
}

function targetsAt(turns: number, scan: Timing): History["targets"] {
  if (turns > LARGE) return { read: 300, page: 300, memory: 2000 };
  return { read: turns === LARGE ? Math.min(80, scan.median / 3) : 80, page: 100, memory: 1000 };
}

type Loaded = TrafficShape & { span: Span };

export function* bodiesOf(records: Iterable<unknown>, size: number): Generator<string> {
  const batch: unknown[] = [];
  for (const record of records) if (batch.push(record) === size) yield ndjson(batch.splice(0));
  if (batch.length > 0) yield ndjson(batch);
}

async function post(dataDir: string, span: Span, shape: TrafficShape): Promise<void> {
  const server = await TestServer.start({ dataDir });
  try {
    const peak = watchMemory(server);
    const seconds = await secondsOf(() => postAll(server, bodiesOf(traffic(span, shape), RECORDS_PER_POST), 2));
    report(`Making and posting ${shape.turns.toLocaleString("en")} turns`, seconds, "s");
    report("Peak memory while posting", peak(), "MB", { atMost: 1000 });
  } finally {
    await server.close();
  }
}

/** Posting a very large history would take an hour, so its first two days are posted and then copied. */
async function load(dataDir: string, shape: TrafficShape): Promise<Loaded> {
  const span = { from: Date.now() - DAYS * DAY, to: Date.now() };
  const parts = shape.turns > LARGE ? DAYS / 2 : 1;
  const [length, turns] = [(DAYS * DAY) / parts, Math.ceil(shape.turns / parts)];
  await post(dataDir, { from: span.from, to: span.from + length }, { ...shape, turns });

  const { engine } = await openStore(openEmbeddedEngine(join(dataDir, "records")));
  await copyForward(engine, span.from, length, parts - 1);
  // As the engine would by itself, in the middle of the measurements.
  await engine.run(
    sql`OPTIMIZE TABLE turns FINAL SETTINGS optimize_skip_merged_partitions = 1, max_execution_time = 0`,
  );
  await engine.close();
  return { ...shape, turns: parts * turns, span };
}

function freshSpan({ to }: Span, length: number): Span {
  const jitter = (): number => Math.floor(Math.random() * Math.min(HOUR, length / 24));
  return { from: to - length + jitter(), to: to - jitter() };
}

/** The simplest query that gives the truncation figures. */
function plainScan(engine: Engine, span: Span): Promise<unknown> {
  return engine.query(sql`
    SELECT model, outcome, count(), countIf(judged), count(text_length) FROM turns FINAL
    WHERE ${during(span)} AND type = 'turn' GROUP BY model, outcome`);
}

/** Loads the folder unless an earlier run did, and serves it. */
export async function openHistory(dataDir: string, shape: TrafficShape): Promise<History> {
  const note = join(dataDir, "bench.json");
  if (!existsSync(note)) writeFileSync(note, JSON.stringify(await load(dataDir, shape)));
  const loaded: Loaded = JSON.parse(readFileSync(note, "utf8"));
  console.log(`  ${loaded.turns.toLocaleString("en")} turns over ${DAYS} days, from ${loaded.pods} pods at a time`);

  const store = await openStore(openEmbeddedEngine(join(dataDir, "records")));
  const stored = (await store.snapshot()).days.reduce((rows, day) => rows + day.rows, 0);
  if (stored !== loaded.turns) throw new Error(`${dataDir} holds ${stored} turns, not ${loaded.turns}`);
  report("Finishing the rollups", await secondsOf(() => new RollupBuilder(store).buildAll()), "s");
  const scan = await timed(() => plainScan(store.engine, freshSpan(loaded.span, DAYS * DAY)), 5);
  const ids = await store.engine.query<{ bytes: number }>(sql`
    SELECT sum(column_data_compressed_bytes) AS bytes FROM system.parts_columns
    WHERE active AND table = 'turns' AND column IN ('id', 'request_id', 'session', 'user')`);
  await store.engine.close();

  const freshRange = (length = DAYS * DAY): string => {
    const { from, to } = freshSpan(loaded.span, length);
    return `from=${from}&to=${to}`;
  };
  return {
    ...loaded,
    scan,
    targets: targetsAt(loaded.turns, scan),
    idBytes: ids.data[0]?.bytes ?? 0,
    freshRange,
    server: await TestServer.start({ dataDir }),
  };
}
