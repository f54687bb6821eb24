import { readConfig } from "@/lib/server/config";
import { openStores } from "@/lib/server/open-stores";
import { ROLLUPS_LOCK, RollupBuilder } from "@/lib/store/rollups/builder";
import { sweepPieces } from "@/lib/store/rollups/sweep";
import type { Store } from "@/lib/store/store";
import { DAY, HOUR } from "@/lib/time/units";
import { ROOT, TestServer } from "@/tests/support/server";
import { newInstall, startStores } from "@/tests/support/stores";
import { bodiesOf } from "../history";
import { cpuSeconds, fetchWhole, postAll, secondsOf, timed, watchMemory } from "../measure";
import { report, reportTiming } from "../report";
import { traffic } from "../traffic";

const MILLIONS = 2;
const TURNS = MILLIONS * 1e6;
const DAYS = 6;
const READS = ["truncation", "cost?interval=1d", "windows", "turns", "truncation?user=u-4242"];
const UNROLLED_READ = "truncation?group_by=user";

/** Each process's CPU seconds during `work`. The servers share this machine, so that says more than the clock. */
async function cpuSecondsOf(pids: readonly (number | undefined)[], work: () => Promise<unknown>): Promise<number[]> {
  const used = (): number[] => pids.map(cpuSeconds);
  const before = used();
  await work();
  return used().map((seconds, index) => seconds - (before[index] ?? 0));
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

async function measure(
  stores: Awaited<ReturnType<typeof startStores>>,
  replicas: TestServer[],
  store: Store,
): Promise<void> {
  const [replica] = replicas as [TestServer];
  const shardPids = stores.shards.map(({ pid }) => pid);
  const onShards = async (query: string): Promise<number> =>
    sum(await Promise.all(stores.shards.map(async (shard) => Number(await shard.sql(query)))));
  const bytesOf = (tables: string): Promise<number> =>
    onShards(`SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND table LIKE '${tables}'`);

  const span = { from: Date.now() - (DAYS + 1) * DAY, to: Date.now() - DAY };
  const bodies = Array.from(bodiesOf(traffic(span, { turns: TURNS, pods: 72 }), 1000), (body) => Buffer.from(body));
  const peak = watchMemory(replica);
  const cpu = await cpuSecondsOf([...shardPids, ...replicas.map(({ pid }) => pid)], async () => {
    const waiting = bodies.values();
    const seconds = await secondsOf(() => Promise.all(replicas.map((each) => postAll(each, waiting, 4))));
    report("Acknowledged by two replicas, in batches of 1,000", TURNS / seconds, "turns/s");
    await store.locks.hold(ROLLUPS_LOCK, () => new RollupBuilder(store).buildAll());
  });
  await sweepPieces(store.engine, Date.now() + DAY);
  report("Shards' CPU to store and roll up a million turns", sum(cpu.slice(0, 2)) / MILLIONS, "s");
  report("Replicas' CPU to take a million turns", sum(cpu.slice(2)) / MILLIONS, "s");
  report("Disk per turn, with its ids", (await bytesOf("turns")) / TURNS, "bytes");
  report("Disk per turn for rollups", (await bytesOf("rollup%")) / TURNS, "bytes");

  const read = (path: string) => (): Promise<void> => {
    const range = `from=${span.from + Math.floor(Math.random() * HOUR)}&to=${span.to}`;
    return fetchWhole(replica, `/api/v1/${path}${path.includes("?") ? "&" : "?"}${range}`);
  };
  for (const path of READS) reportTiming(`${DAYS} days: ${path}`, await timed(read(path)));
  const scans = await cpuSecondsOf(shardPids, async () => {
    reportTiming(`${DAYS} days: ${UNROLLED_READ}`, await timed(read(UNROLLED_READ), 18));
  });
  report("Entry shard's CPU per million turns of that read", (1000 * (scans[0] ?? 0)) / 20 / MILLIONS, "ms");
  report("A replica's peak memory", peak(), "MB");
}

/** Two replicas, two shards and PostgreSQL, all on this machine. */
export async function run(): Promise<void> {
  const stores = await startStores();
  const env = await newInstall(stores.addresses);
  const replicas = await Promise.all([TestServer.start({ env }), TestServer.start({ env })]);
  const { store, settings } = await openStores(readConfig(env, ROOT));
  try {
    await measure(stores, replicas, store);
  } finally {
    await Promise.all([store.engine.close(), settings.$disconnect()]);
    await Promise.all(replicas.map((replica) => replica.close()));
    await stores.close();
  }
}
