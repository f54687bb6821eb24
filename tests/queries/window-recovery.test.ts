import { expect, test } from "vitest";
import { windows } from "@/lib/queries/windows/windows";
import { datasetOf } from "@/lib/server/app";
import { HOUR, MINUTE, NO_END } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";

const app = await openTestApp();
const NOW = Date.now();
const [RIGHT, WRONG] = [128_000, 32_000];

const startup = (minute, fields = {}) => ({
  type: "startup",
  ts: NOW + minute * MINUTE,
  context_window: RIGHT,
  ...fields,
});

/** A turn a minute, from one minute up to another. The present is minute 0. */
const ran = (first, end, context_window, fields = {}) =>
  Array.from({ length: end - first }, (_, index) => {
    return { ts: NOW + (first + index) * MINUTE, model: "claude-sonnet-4-5", context_window, ...fields };
  });

const [a, b] = [{ instance: "a" }, { instance: "b" }];
const PREFIXED = { model: "anthropic/claude-sonnet-4-5" };
const replaced = [startup(-61, a), ...ran(-60, -10, WRONG, a), startup(-9, b), ...ran(-8, 0, RIGHT, b)];
const renamed = [startup(-61), ...ran(-60, -10, WRONG, PREFIXED), startup(-9), ...ran(-8, -6, RIGHT)];
const fastPod = [startup(-61), ...ran(-60, 0, WRONG, a), ...ran(-30, 30, RIGHT, b)];

test.each([
  ["one turn an hour ahead", "mismatch", [startup(-61), ...ran(-60, -30, WRONG), ...ran(60, 61, RIGHT)]],
  ["a fast pod beside a live mismatch", "mismatch", fastPod],
  ["the same, once the fast pod's times have come", "mismatch", fastPod, { now: NOW + HOUR }],
  [
    "a restart on a new version",
    "resolved",
    [
      startup(-61, { version: "1" }),
      ...ran(-60, -10, WRONG, { version: "1" }),
      startup(-9, { version: "2" }),
      ...ran(-8, -7, RIGHT, { version: "2" }),
    ],
  ],
  ["a restart with nothing after it", "mismatch", [startup(-61), ...ran(-60, -10, WRONG), startup(-9)]],
  ["a renamed model", "resolved", renamed],
  ["a renamed model, asked for by its old name", "resolved", renamed, { filters: { model: [PREFIXED.model] } }],
  [
    "a spelling that was in use all along",
    "mismatch",
    [startup(-61), ...ran(-60, -30, WRONG, PREFIXED), ...ran(-60, 0, RIGHT)],
  ],
  [
    "another model",
    "mismatch",
    [startup(-61), ...ran(-60, -30, WRONG), startup(-29), ...ran(-28, 0, RIGHT, { model: "gpt-4o" })],
  ],
  ["a replaced pod", "resolved", replaced],
  ["a replaced pod, split by instance", "resolved", replaced, { byInstance: true }],
  [
    "a pod that was added",
    "mismatch",
    [startup(-61, a), ...ran(-60, -1, WRONG, a), startup(-4, b), ...ran(-3, 0, RIGHT, b)],
  ],
  [
    "a fix to another pod, split by instance",
    "mismatch",
    [startup(-61), ...ran(-60, -40, WRONG, a), ...ran(-60, -41, WRONG, b), startup(-39, b), ...ran(-38, 0, RIGHT, b)],
    { byInstance: true },
  ],
])(
  "after %s, a mismatch is %s",
  async (service, status, records, { now = NOW, filters = {}, byInstance = false } = {}) => {
    await sendRecords(
      app,
      records.map((record) => ({ ...record, service })),
    );
    const selection = { from: NOW - 2 * HOUR, to: NO_END, filters: { service: [service], ...filters } };
    const [worst] = await windows(await datasetOf(app), selection, byInstance, now);
    expect(worst).toMatchObject({ status, declared: RIGHT, runtime: status === "resolved" ? RIGHT : WRONG });
  },
);
