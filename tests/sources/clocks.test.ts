import { expect, test } from "vitest";
import { findFastClocks } from "@/lib/queries/fast-clocks";
import { DAY, HOUR, MINUTE, SECOND } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";

const app = await openTestApp();

test("a sender whose turns are dated after they arrive is named, and a late or slightly early one is not", async () => {
  const now = Date.now();
  const turn = (id: string, service: string, instance: string | undefined, ahead: number, more = {}) => {
    return { id, service, instance, ts: now + ahead, model: "gpt-4o", stop_reason: "stop", ...more };
  };
  const records = [
    turn("1", "chat", "fast", 30 * MINUTE),
    turn("2", "chat", "fast", 29 * MINUTE, { billing: "refunded" }),
    turn("3", "chat", "right", 20 * SECOND),
    turn("4", "chat", "late", -5 * MINUTE),
    turn("5", "mail", undefined, 8 * HOUR),
  ];
  await sendRecords(app, records);
  await sendRecords(app, records);
  const read = async (services: string[], at = now) =>
    (await findFastClocks(app.store.engine, services, at)).map(({ service, instance, turns, ahead_ms }) => [
      service,
      instance,
      turns,
      Math.ceil(ahead_ms / MINUTE),
    ]);
  expect(await read([])).toEqual([
    ["mail", "", 1, 480],
    ["chat", "fast", 2, 30],
  ]);
  expect(await read(["chat"])).toEqual([["chat", "fast", 2, 30]]);
  expect(await read([], now + DAY)).toEqual([]);
});
