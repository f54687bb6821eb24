import { expect, test, vi } from "vitest";
import { statusVerdict } from "@/components/data/status-verdict";
import { readStatus } from "@/lib/data/status";
import { Random } from "@/lib/demo/random";
import { Episodes } from "@/lib/findings/episodes/episodes";
import { readJobStatus } from "@/lib/findings/episodes/job-status";
import { Rounds } from "@/lib/findings/episodes/rounds";
import { DETECTOR_NAMES, DETECTORS } from "@/lib/findings/evaluation/detectors";
import { evaluateWeek } from "@/lib/findings/evaluation/week";
import { changeThresholds } from "@/lib/findings/thresholds";
import { DAY, HOUR, iso, MINUTE, SECOND } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { turns } from "./traffic";

const stores = await openTestApp();
const evaluate = vi.fn(async (request) => evaluateWeek(await stores.store.snapshot(), request));
const app = { ...stores, episodes: new Episodes(stores.store, stores.settings, evaluate) };
const random = new Random(1);
const NOW = Date.now();

const send = (count, from, to) =>
  sendRecords(
    app,
    turns(random, { from, to }, count, () => ({ service: "app" })),
  );
const isBehind = async (now = NOW + 5 * SECOND) => (await readJobStatus(app, now)).behind;

async function verdictAt(now) {
  const status = await readStatus(app, now);
  const { tone, title } = statusVerdict({
    ...status,
    growth: null,
    disk: { ...status.disk, volumes: [{ free_bytes: 1e12 }] },
  });
  return { tone, title };
}

test("even one turn is behind until the first evaluation", async () => {
  await app.episodes.catchUp(NOW);
  await send(1, NOW - MINUTE, NOW);
  const fine = { stuck: false, error: null };
  expect(await readJobStatus(app, NOW)).toEqual({ ...fine, evaluated_at: null, behind: true, detectors: [] });
  await send(400, NOW - HOUR, NOW);
  await app.episodes.catchUp(NOW);
  expect(await readJobStatus(app, NOW)).toEqual({
    ...fine,
    evaluated_at: iso(NOW),
    behind: false,
    detectors: DETECTOR_NAMES.map((detector) => ({ detector, duration_ms: expect.any(Number), error: null })),
  });
});

test("a few seconds of live turns are not behind, unless they stay unjudged", async () => {
  await send(20, NOW, NOW + 5 * SECOND);
  await send(1, NOW - 3 * HOUR, NOW - 2 * HOUR);
  expect([await isBehind(), await isBehind(NOW + 3 * MINUTE)]).toEqual([false, true]);
});

test.each([
  ["an import of old turns", () => send(30, NOW - 2 * DAY, NOW - DAY)],
  ["an import of the last minutes", () => send(300, NOW - 5 * MINUTE, NOW)],
  ["a small import of the last hour", () => send(12, NOW - 40 * MINUTE, NOW - 10 * MINUTE)],
  ["an old marker", () => sendRecords(app, [{ type: "marker", ts: NOW - 2 * DAY, title: "Deploy" }])],
  ["a service's threshold", () => changeThresholds(app.settings, { empty_rate: 0.5 }, "app")],
])("%s is behind until it is judged", async (_, change) => {
  await app.episodes.catchUp(NOW);
  await change();
  expect(await isBehind()).toBe(true);
  await app.episodes.catchUp(NOW);
  expect(await isBehind()).toBe(false);
});

test("the status notices a failing detector, a failing round and a stuck job", async () => {
  const failing = vi.spyOn(DETECTORS, "silence").mockRejectedValue(new Error("out of memory"));
  await send(1, NOW - MINUTE, NOW);
  await app.episodes.catchUp(NOW);
  failing.mockRestore();
  expect(await verdictAt(NOW)).toEqual({ tone: "warning", title: "The silence detector is failing." });

  evaluate.mockRejectedValueOnce(new Error("the thread died"));
  await send(1, NOW - MINUTE, NOW);
  await expect(app.episodes.catchUp(NOW)).rejects.toThrow("the thread died");
  expect(await verdictAt(NOW)).toEqual({ tone: "critical", title: "The search for findings is failing." });

  await app.episodes.catchUp(NOW);
  expect(await readJobStatus(app, NOW)).toMatchObject({ error: null, stuck: false });
  expect(await verdictAt(Date.now() + 6 * MINUTE)).toEqual({
    tone: "critical",
    title: "The search for findings has not finished a round in over 5 minutes.",
  });
});

test("the job is rested only after three times as long as its round took", async ({ onTestFinished }) => {
  vi.useFakeTimers({ toFake: ["Date"], now: NOW });
  onTestFinished(() => void vi.useRealTimers());
  const rounds = new Rounds();
  const rested = [rounds.isRested];
  await rounds.track(async () => {
    vi.setSystemTime(NOW + SECOND);
    rested.push(rounds.isRested);
  });
  for (const seconds of [3.9, 4]) {
    vi.setSystemTime(NOW + seconds * SECOND);
    rested.push(rounds.isRested);
  }
  expect(rested).toEqual([true, false, false, true]);
});
