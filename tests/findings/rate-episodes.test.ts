import { beforeAll, describe, expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { weekStart } from "@/lib/findings/evaluation/week";
import { changeThresholds } from "@/lib/findings/thresholds";
import type { SeriesEvidence } from "@/lib/findings/types";
import { DAY, HOUR, MINUTE } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { CUT, ERROR, type Fields, healthy, oneIn, times, turns } from "./traffic";

const app = await openTestApp();
const random = new Random("rate episodes");
const MONDAY = weekStart(Date.now() - 7 * DAY);

const send = (service: string, records) =>
  sendRecords(
    app,
    records.map((record) => ({ ...record, service })),
  );

/** A turn every `seconds`, from one minute after `start` to another. */
const steady = (
  start: number,
  [from, to]: number[],
  seconds: number,
  vary: (minute: number, index: number) => Fields | false,
) =>
  times(((to - from) * 60) / seconds, (index) => {
    const minute = from + (index * seconds) / 60;
    return healthy(random, start + Math.round(minute * MINUTE), vary(minute, index) || {});
  });

async function episodesAt(service: string, kind: string, now: number = Date.now()) {
  await app.episodes.catchUp(now);
  const { episodes, runs } = await app.episodes.read();
  expect(runs.flatMap(({ error }) => error ?? [])).toEqual([]);
  return episodes.filter((each) => each.where.service === service && each.kind === kind);
}

describe.each([
  ["across the end of a week", MONDAY - 25 * MINUTE],
  ["in the middle of a week", MONDAY + 2 * DAY + 10 * HOUR],
])("%s", (when, start) => {
  const name = (what: string) => `${what} ${when}`;
  const minutes = (time: number | null) => time && Math.floor((time - start) / MINUTE);
  const brief = ({ firstSeen, resolvedAt, reopened, impact }) => [
    minutes(firstSeen),
    minutes(resolvedAt),
    reopened,
    impact.turns,
  ];

  beforeAll(async () => {
    const isBad = (minute: number) => (minute >= 2 && minute < 22) || (minute >= 33 && minute < 53);
    await send(
      name("relapse"),
      steady(start, [-120, 360], 10, (minute, index) => isBad(minute) && index % 2 === 0 && CUT),
    );
    await send(
      name("eased"),
      steady(start, [-240, 480], 18, (minute, index) => index % (minute < 0 ? 4 : 80) === 0 && CUT),
    );
    await send(
      name("slow"),
      steady(start, [-5 * 24 * 60, 24 * 60], 2160, (_, index) => index % 20 === 19 && CUT),
    );
  });

  test("a relapse a minute after recovery is an episode of its own, hours later too", async () => {
    const episodes = await episodesAt(name("relapse"), "truncation");
    expect(episodes.map(({ firstSeen, reopened, impact }) => [minutes(firstSeen), reopened, impact.turns])).toEqual([
      [2, false, 60],
      [33, true, 60],
    ]);
    expect(episodes.map(({ title }) => title.match(/\(.*\)/)?.[0])).toEqual(["(60 of 120)", "(60 of 120)"]);
    const { interval, points } = episodes[0].evidence as SeriesEvidence;
    expect([interval, points.length <= 12]).toEqual([15 * MINUTE, true]);
  });

  test("a rate that falls but stays over its threshold has not resolved", async () => {
    expect((await episodesAt(name("eased"), "truncation")).map(brief)).toEqual([[-240, null, false, 220]]);
  });

  test("a fault of two turns a day is one whole episode", async () => {
    expect((await episodesAt(name("slow"), "truncation")).map(brief)).toEqual([[-7200 + 19 * 36, null, false, 12]]);
  });
});

test("a fast clock's healthy turns resolve nothing, even once their time has come", async () => {
  const now = Date.now();
  await send("fast", [
    ...steady(now, [-30, 0], 5, (_, index) => index % 3 === 0 && CUT),
    ...steady(now, [30, 60], 5, () => false),
  ]);
  for (const later of [0, 45 * MINUTE, 2 * HOUR]) {
    const episodes = await episodesAt("fast", "truncation", now + later);
    expect(episodes.map(({ resolvedAt, impact }) => [resolvedAt, impact.turns])).toEqual([[null, 120]]);
  }
});

test("a fast clock's bad turns count", async () => {
  await send(
    "fast and bad",
    steady(Date.now(), [30, 40], 5, (_, index) => index % 3 === 0 && CUT),
  );
  expect((await episodesAt("fast and bad", "truncation")).map(({ impact }) => impact.turns)).toEqual([40]);
});

describe("on one day", () => {
  const span = { from: MONDAY + 3 * DAY, to: MONDAY + 3 * DAY + 4 * HOUR };

  test("a thin fault leaves out the place that has a finding of its own", async () => {
    await send("thin", [
      ...turns(random, span, 1000, (progress) => ({
        route: `r${Math.round(progress * 1000)}`,
        ...(oneIn(50, 1000, progress) && CUT),
      })),
      ...turns(random, span, 300, (progress) => ({ route: "busy", ...(oneIn(3, 300, progress) && CUT) })),
    ]);
    const episodes = await episodesAt("thin", "truncation");
    expect(
      episodes.map(({ where, impact, title }) => [where.route, impact.turns, title.match(/\((\d+) of/)?.[1]]),
    ).toEqual([
      ["busy", 100, "100"],
      [undefined, 20, "20"],
    ]);
  });

  test("the first few bad turns of places with their own findings make no further one", async () => {
    const isBad = (minute: number, index: number) => minute >= 60 || (minute >= 30 && index % 100 === 0);
    const routes = times(12, (route) =>
      steady(span.from, [0, 70], 20, (minute, index) => ({ route: `r${route}`, ...(isBad(minute, index) && CUT) })),
    );
    await send("fringe", routes.flat());
    expect((await episodesAt("fringe", "truncation")).map(({ where }) => where.route).sort()).toEqual(
      times(12, (route) => `r${route}`).sort(),
    );
  });

  test("paid strays beside a burst are in a note", async () => {
    await send("strays", [
      ...turns(random, span, 390, (progress) => ({ billing: "paid", ...(oneIn(10, 390, progress) && CUT) })),
      ...turns(random, span, 4000, (progress) => ({
        route: "other",
        billing: "paid",
        ...(oneIn(800, 4000, progress) && CUT),
      })),
    ]);
    const episodes = await episodesAt("strays", "paid_broken");
    expect(episodes.map(({ severity, impact }) => [severity, impact.turns])).toEqual([
      ["critical", 39],
      ["info", 5],
    ]);
  });

  test("overflows that a smaller upstream explains are not errors too, and an outage beside them is", async () => {
    const overflow = { ...ERROR, error: "prompt is too long", input_tokens: 70_000 };
    await send(
      "overflow",
      turns(random, span, 800, (progress) => (oneIn(4, 800, progress) ? overflow : progress >= 0.9 && ERROR)),
    );
    const counts = async (kind: string) => (await episodesAt("overflow", kind)).map(({ impact }) => impact.turns);
    expect([await counts("upstream_smaller"), await counts("errors")]).toEqual([[200], [60]]);
  });

  test.each([
    ["truncation", CUT],
    ["hidden_cap", { output_tokens: 1337 }],
  ])("%s names the sessions with the most bad turns", async (kind, fields) => {
    const bad = ["b", "a", "b", "c", "b", "a"];
    await send(
      `worst ${kind}`,
      turns(
        random,
        span,
        600,
        (progress) => oneIn(10, 600, progress) && { ...fields, session: bad[Math.round(progress * 60) % 6] },
      ),
    );
    expect((await episodesAt(`worst ${kind}`, kind)).map(({ sessions }) => sessions)).toEqual([["b", "a", "c"]]);
  });

  test("a service's own thresholds hold for it alone, and a rise under one says so and draws its line", async () => {
    const cuts = { ...CUT, output_tokens: 1500 };
    for (const service of ["own", "general"]) {
      await send(
        service,
        turns(random, span, 2000, (progress) => progress >= 0.5 && oneIn(8, 2000, progress) && cuts),
      );
    }
    await changeThresholds(app.settings, { truncation_rate: 0.2, short_cut_share: 0.5 }, "own");
    const [[own], [general]] = [await episodesAt("own", "truncation"), await episodesAt("general", "truncation")];
    expect(own.advice).toMatch(/^This is under the threshold of 20%, but over 2 times its own past rate of 0%\./);
    expect([own, general].map(({ evidence }) => (evidence as SeriesEvidence).line)).toEqual([
      { label: "Limit from its past", value: 0.006 },
      { label: "Threshold", value: 0.005 },
    ]);
    expect(await episodesAt("own", "cap_not_applied")).toEqual([]);
    expect(await episodesAt("general", "cap_not_applied")).toHaveLength(1);
  });
});
