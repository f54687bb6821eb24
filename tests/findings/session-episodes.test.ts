import { beforeAll, expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { WEEK, weekStart } from "@/lib/findings/evaluation/week";
import { readSessionFindings } from "@/lib/findings/session-findings";
import { changeThresholds } from "@/lib/findings/thresholds";
import { readMismatch } from "@/lib/queries/sessions/mismatch";
import { datasetOf } from "@/lib/server/app";
import { DAY, HOUR, MINUTE, SECOND } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { CUT, compaction, conversations, healthy, session, spread, TOOL_CALL, times, turns, WINDOW } from "./traffic";
import { rollUp } from "./world";

const app = await openTestApp();
const random = new Random(1);
const MONDAY = weekStart(Date.now()) - 2 * WEEK;
const NOW = MONDAY + 4 * DAY;

const hours = (start, first, end) => ({ from: start + first * HOUR, to: start + end * HOUR });
const declare = (ts, fields = {}) => ({ type: "startup", ts, context_window: WINDOW, ...fields });
const squeeze = (ts, after, id = "s") => compaction({ ts, session: id }, 100_000, after);
const each = (span, count, make) => spread(span, count).flatMap(([ts]) => make(ts));

/** Each gives two hours of traffic, with the fault or without. */
const TRAFFIC = {
  window_mismatch: (span, bad) => turns(random, span, 60, () => bad && { context_window: 32_000 }),
  futile_retry: (span, bad) => [
    ...turns(random, span, 200),
    ...each(span, bad ? 24 : 0, (ts) =>
      session(
        random,
        ts,
        times(3, () => ({ ...CUT, input_tokens: 5000 })),
      ),
    ),
  ],
  input_clipped: (span, bad) =>
    turns(random, span, 60, () => {
      const tokens = bad ? random.between(4000, 9000) : random.between(500, 1900);
      return { input_tokens: Math.min(2048, tokens), request_bytes: 4 * tokens };
    }),
  compaction_fault: (span, bad) => each(span, 24, (ts) => squeeze(ts, bad ? 99_000 : 20_000, random.id("ses"))),
  request_bloat: (span, bad) =>
    conversations(
      random,
      span,
      20,
      (_, call) => bad && { input_tokens: 40_000 + call, request_bytes: undefined, cache_read_tokens: undefined },
    ),
  cache_collapse: (span, bad) => conversations(random, span, 30, () => bad && { cache_read_tokens: 0 }),
};
const COUNTS = {
  window_mismatch: 60,
  futile_retry: 72,
  input_clipped: 60,
  compaction_fault: 24,
  request_bloat: 20,
  cache_collapse: 180,
};
const STARTS = { "across a week's end": MONDAY - 5 * HOUR, "in midweek": MONDAY + 2 * DAY + 3 * HOUR };
const TWICE = Object.entries(STARTS).flatMap(([when, start]) =>
  Object.keys(TRAFFIC).map((kind) => ({ kind, when, start })),
);

const BEGAN = NOW - 290 * HOUR;
const onVersion = (version, fields) => () => ({ instance: "pod", version, ...fields });
const recently = (first, end) => hours(NOW, first, end);

const SERVICES = {
  ...Object.fromEntries(
    TWICE.map(({ kind, when, start }) => [
      `${kind} ${when}`,
      [
        declare(start - HOUR),
        ...[false, false, true, false, false, true, false, false].flatMap((bad, step) =>
          TRAFFIC[kind](hours(start, 2 * step, 2 * step + 2), bad),
        ),
      ],
    ]),
  ),
  stuck: [
    ...turns(random, { from: BEGAN, to: NOW }, 1000),
    ...times(1458, (index) =>
      squeeze(BEGAN + Math.floor(index / 99) * 20 * HOUR + (index % 99) * MINUTE, 100_000, "stuck"),
    ),
  ],
  flood: times(5200, (index) => squeeze(NOW - 3 * HOUR + index * SECOND, 100_000)),
  worst: [
    ...times(5, (index) => squeeze(NOW - HOUR + index * MINUTE, 99_000, "often")),
    squeeze(NOW - MINUTE, 99_000, "latest"),
  ],
  renamed: [
    declare(NOW - 3 * HOUR, { instance: "pod", version: "1" }),
    ...turns(random, recently(-2, -0.2), 40, (progress) => ({
      ...onVersion("1", { model: "openai/gpt-4o", context_window: 32_000 })(),
      ...(progress < 0.5 ? { session: "large", input_tokens: 30_000 } : { session: "small", input_tokens: 900 }),
    })),
    declare(NOW - 10 * MINUTE, { instance: "pod", version: "2" }),
    ...turns(random, recently(-0.1, 0), 3, onVersion("2", {})),
  ],
  ahead: [
    declare(NOW - 3 * HOUR),
    ...turns(random, recently(-2, -0.5), 40, () => ({ context_window: 32_000 })),
    healthy(random, NOW + HOUR),
  ],
  crowded: [
    ...turns(random, recently(-30, 0), 600),
    ...each(recently(-22, -12), 260, (ts) =>
      session(
        random,
        ts,
        times(5, () => ({ ...CUT, input_tokens: 5000 })),
      ),
    ),
    ...session(
      random,
      NOW - MINUTE,
      times(3, () => ({ ...CUT, input_tokens: 5000, session: "live" })),
    ),
  ],
  lenient: session(
    random,
    NOW - 5 * MINUTE,
    times(4, () => ({ ...CUT, input_tokens: 5000 })),
  ),
  long: [
    declare(NOW - 3 * HOUR),
    ...session(
      random,
      NOW - 2 * HOUR,
      times(450, (call) => ({
        ...TOOL_CALL,
        session: "long",
        input_tokens: 9000,
        ...(call >= 220 && { context_window: 32_000 }),
      })),
    ),
  ],
};

let all = [];
const stored = (service, kind) => all.filter((episode) => episode.where.service === service && episode.kind === kind);

beforeAll(async () => {
  await sendRecords(
    app,
    Object.entries(SERVICES).flatMap(([service, records]) => records.map((record) => ({ ...record, service }))),
  );
  await changeThresholds(app.settings, { futile_turns: 5 }, "lenient");
  await rollUp(app);
  await app.episodes.catchUp(NOW);
  const { episodes, runs } = await app.episodes.read();
  expect(runs.filter(({ error }) => error !== null)).toEqual([]);
  all = episodes;
}, 300_000);

test.each(TWICE)("$kind that comes twice $when is two whole episodes", ({ kind, when, start }) => {
  const found = stored(`${kind} ${when}`, kind).map(({ firstSeen, impact, reopened, resolvedAt }) => {
    return {
      hour: (firstSeen - start) / HOUR,
      turns: impact.turns,
      reopened,
      ended: resolvedAt && Math.floor((resolvedAt - start) / HOUR / 2) * 2,
    };
  });
  expect(found).toEqual([
    { hour: expect.closeTo(4, 2), turns: COUNTS[kind], reopened: false, ended: 6 },
    { hour: expect.closeTo(10, 2), turns: COUNTS[kind], reopened: true, ended: 12 },
  ]);
});

test("compactions that go on freeing nothing are one open episode, counted in full", () => {
  expect(stored("stuck", "compaction_fault")).toMatchObject([
    { title: expect.stringMatching(/^1,458 of 1,458 /), impact: { turns: 1458, at_least: false }, resolvedAt: null },
  ]);
});

test("a count of compactions that was cut short says so", () => {
  expect(stored("flood", "compaction_fault")).toMatchObject([
    { title: expect.stringMatching(/^At least 5,000 /), impact: { at_least: true } },
  ]);
});

test("the worst session comes first, and not the latest", () => {
  expect(stored("worst", "compaction_fault")).toMatchObject([{ sessions: ["often", "latest"] }]);
});

test("a mismatch ends with a new version and spelling, and names its worst sessions", () => {
  expect(stored("renamed", "window_mismatch")).toMatchObject([
    { resolvedAt: NOW - 6 * MINUTE, impact: { turns: 40 }, sessions: ["large", "small"] },
  ]);
});

test("a turn dated in the future ends no mismatch", () => {
  expect(stored("ahead", "window_mismatch")).toMatchObject([{ severity: "warning", resolvedAt: null }]);
});

test("more old candidates than are read say at least, and do not crowd out a live one", () => {
  const found = stored("crowded", "futile_retry");
  expect(found).toMatchObject([
    { title: expect.stringContaining("at least"), impact: { at_least: true } },
    { sessions: ["live"], impact: { turns: 3, at_least: false }, resolvedAt: null },
  ]);
  expect(found[0].resolvedAt).toBeGreaterThan(NOW - 12 * HOUR);
});

test("a service's own threshold holds for it alone", () => {
  expect(stored("lenient", "futile_retry")).toEqual([]);
});

test("a session's findings and windows are those of all its calls", async () => {
  const [data, place] = [await datasetOf(app), { service: "long", session: "long", ...recently(-2, 0) }];
  expect(await readMismatch(data, place)).toEqual({ calls: 230, runtime: 32_000, declared: WINDOW });
  expect((await readSessionFindings(app, data, place, NOW)).map(({ kind, severity }) => [kind, severity])).toEqual([
    ["runaway_session", "critical"],
    ["window_mismatch", "warning"],
  ]);
});
