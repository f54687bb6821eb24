import { expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { splitOf } from "@/lib/queries/breakdown";
import { readCells } from "@/lib/queries/latency/cells";
import { Histogram } from "@/lib/queries/latency/histogram";
import { withLatency } from "@/lib/queries/latency/latency";
import { readParameters } from "@/lib/queries/parameters";
import { truncation } from "@/lib/queries/truncation";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { DAY, iso, NO_END } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { fieldOf, naiveStore, selected } from "../support/naive-records";
import { RandomHistory } from "../support/random-history";
import { sendRecords } from "../support/send-records";

const app = await openTestApp();
const dataset = async () => ({ ...(await app.store.snapshot()), prices: [] });

/** The figures that are over 2% from the nearest rank among the answered calls. */
function misses(figures, turns, path): string[] {
  const answered = turns.filter(
    ({ outcome, purpose }) => !["error", "aborted"].includes(outcome) && purpose !== "probe",
  );
  return ["duration", "ttft"].flatMap((name) => {
    const times = answered.flatMap((turn) => turn[`${name}_ms`] ?? []).sort((a, b) => a - b);
    return [50, 95].flatMap((percentile) => {
      const found = figures[`${name}_p${percentile}_ms`];
      const exact = times[Math.ceil((percentile * times.length) / 100) - 1] ?? null;
      const isClose = exact === null ? found === null : found !== null && Math.abs(found - exact) <= 0.02 * exact;
      return isClose ? [] : [`${path} ${name} p${percentile} is ${found}, not ${exact}`];
    });
  });
}

async function expectCloseFigures(query: URLSearchParams, sent): Promise<void> {
  const data = await dataset();
  const parameters = readParameters(query);
  const { selection } = parameters;
  const split = splitOf(data, parameters);
  const turns = selected(naiveStore(sent).turns, selection);
  const { total, rows } = await withLatency(data, selection, split, truncation(data, selection, split));
  const found = [{ ...total, group: {} }, ...rows].flatMap(({ group, series = [], ...figures }) => {
    const own = turns.filter((turn) => Object.entries(group).every(([name, value]) => fieldOf(turn, name) === value));
    const during = (index) =>
      own.filter(({ ts }) => ts >= split.buckets[index] && ts < (split.buckets[index + 1] ?? NO_END));
    return [
      ...misses(figures, own, JSON.stringify(group)),
      ...series.flatMap((bucket, index) => misses(bucket, during(index), `${JSON.stringify(group)} ${bucket.start}`)),
    ];
  });
  expect(found.slice(0, 4), query.toString()).toEqual([]);
}

test("medians and 95th percentiles are within 2% with rollups unbuilt, built, remembered, stale and rebuilt", async () => {
  const random = new Random("latency");
  const history = new RandomHistory(random);
  const time = () => random.pick([undefined, 0, random.between(1, 40), random.around(3000, 1.5), 2_000_000_000]);
  const sent = [];
  const send = async (length) => {
    const turns = Array.from({ length }, () => ({ ...history.turn(), duration_ms: time(), ttft_ms: time() }));
    await sendRecords(app, turns);
    sent.push(...turns);
  };
  const week = `from=${iso(history.from + 1)}&to=${iso(history.from + 7 * DAY)}`;
  const fixed = ["", "group_by=route&service=video", "group_by=route&interval=2d", "group_by=user&limit=2&interval=1d"];
  const check = async () => {
    for (const query of [...fixed.map((rest) => new URLSearchParams(`${week}&${rest}`)), history.question()]) {
      await expectCloseFigures(query, sent);
    }
  };
  await send(600);
  await check();
  await new RollupBuilder(app.store).buildAll();
  await check();
  await check();
  await send(4);
  await check();
  await new RollupBuilder(app.store).buildAll();
  await check();
});

test("every time lands in a bin within 2% of it", async () => {
  const from = Date.UTC(2024, 0, 1);
  const times = [...new Set(Array.from({ length: 3000 }, (_, step) => Math.floor(1.007 ** step) - 1))];
  await sendRecords(
    app,
    times.map((duration_ms) => ({
      id: `${duration_ms}`,
      ts: from,
      service: "each",
      model: "m",
      stop_reason: "stop",
      duration_ms,
    })),
  );
  const selection = { from, to: from + DAY, filters: { service: ["each"] } };
  const [{ durations }] = await readCells(await dataset(), selection, { groupBy: [], limit: 1 }, undefined);
  const histogram = new Histogram();
  histogram.add(...durations);
  const binned = histogram.bins().flatMap(({ milliseconds, turns }) => Array(turns).fill(milliseconds));
  expect(binned).toHaveLength(times.length);
  expect(times.filter((time, index) => Math.abs(binned[index] - time) > 0.02 * time)).toEqual([]);
});

test("with more groups than can be read at once, the total still covers those left off", async () => {
  const from = Date.UTC(2024, 1, 1);
  const turns = Array.from({ length: 10_100 }, (_, index) => ({
    id: `${index}`,
    ts: from + index,
    service: "many",
    stop_reason: "stop",
    model: "m",
    route: `/orders/${index}`,
    duration_ms: index,
  }));
  await sendRecords(app, turns);
  await expectCloseFigures(
    new URLSearchParams({ from: iso(from), service: "many", group_by: "route", limit: "3" }),
    turns,
  );
});
