import { DAY, HOUR } from "@/lib/time/units";
import { ndjson, type TestServer } from "@/tests/support/server";
import { fetchWhole, postAll, secondsOf } from "../measure";
import { report } from "../report";
import type { Bench } from "../suite";

/** How many values a field has at the smaller size. Each day is a part on disk, so there are fewer of those. */
const VALUES = 300;
const DAYS = 30;
const TURNS_PER_VALUE = 3;

/** Ten times the data may take twice ten times as long. Below the floor, a time is mostly noise. */
const MOST_GROWTH = 20;
const FLOOR_MS = 25;

/** For each field that a sender controls, what the turns and the startup of one value say. */
const FIELDS: Record<string, (value: number, now: number) => object> = {
  route: (value) => ({ route: `/chats/${value}` }),
  model: (value) => ({ model: `tuned-${value}` }),
  provider: (value) => ({ provider: `host-${value}` }),
  service: (value) => ({ service: `tenant-${value}` }),
  env: (value) => ({ env: `preview-${value}` }),
  instance: (value) => ({ instance: `fn-${value}` }),
  version: (value) => ({ version: `build-${value}` }),
  window: (value) => ({ context_window: 20_000 + value }),
  cap: (value) => ({ max_output_tokens: 1000 + value }),
  tag: (value) => ({ tags: { order: `o-${value}`, [`name_${value}`]: "yes" } }),
  day: (value, now) => ({ ts: now - value * DAY }),
};

const READS = [
  ...["findings", "truncation", "cost", "windows", "turns", "sessions", "overhead", "sources", "status"].map(
    (name) => `/api/v1/${name}`,
  ),
  ...["/metrics", "/", "/findings", "/truncation", "/cost", "/windows", "/turns", "/sessions", "/sources"],
];
const UNRANGED = /(sources|status|metrics)$/;

function* recordsOf(field: string, values: number, now: number): Generator<object> {
  const turns = values * TURNS_PER_VALUE;
  for (let index = 0; index < turns; index++) {
    const ts = now - Math.round((20 * HOUR * (turns - index)) / turns);
    const place = { ts, service: "app", model: "gpt-4o", ...FIELDS[field]?.(Math.floor(index / TURNS_PER_VALUE), now) };
    if (index % TURNS_PER_VALUE === 0)
      yield { type: "startup", context_window: 128_000, max_output_tokens: 4096, ...place };
    yield {
      id: `t-${index}`,
      session: `c-${index >> 3}`,
      stop_reason: index % 20 === 0 ? "length" : "stop",
      input_tokens: 900,
      output_tokens: 100 + (index % 400),
      context_window: 32_000,
      ...place,
    };
  }
}

/** Milliseconds to store the records, and then for each read's first answer. */
async function measure(server: TestServer, field: string, values: number): Promise<Map<string, number>> {
  const now = Date.now();
  // Loads each route's code, which is no part of what grows.
  for (const path of READS) await fetchWhole(server, path);
  const body = ndjson(recordsOf(field, values, now));
  const times = new Map([["ingest", 1000 * (await secondsOf(() => postAll(server, [body].values(), 1)))]]);
  const range = `?from=${now - (field === "day" ? values : 1) * DAY}`;
  for (const path of READS) {
    times.set(path, 1000 * (await secondsOf(() => fetchWhole(server, UNRANGED.test(path) ? path : path + range))));
  }
  await server.close();
  return times;
}

/** Set FIELDS, such as `FIELDS=route,day`, to run only some. */
export async function run(bench: Bench): Promise<void> {
  for (const field of process.env.FIELDS?.split(",") ?? Object.keys(FIELDS)) {
    const values = field === "day" ? DAYS : VALUES;
    const small = await measure(await bench.emptyServer(), field, values);
    const large = await measure(await bench.emptyServer(), field, 10 * values);
    for (const [path, before] of small) {
      const after = large.get(path) ?? Number.NaN;
      const note = `${Math.round(before)} then ${Math.round(after)} ms`;
      report(
        `Ten times the values of ${field}: ${path}`,
        after / Math.max(before, FLOOR_MS),
        "times",
        { atMost: MOST_GROWTH },
        note,
      );
    }
  }
}
