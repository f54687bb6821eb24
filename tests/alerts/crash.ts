import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { DAY } from "@/lib/time/units";
import { startReceiver } from "../support/receiver";
import type { TestServer } from "../support/server";
import { traffic } from "./traffic";

const PATIENT = { timeout: 90_000, interval: 200 };

/** Kills `victim` while it judges some weeks and a new fault, with another alert open. `survivor` answers after `revive`. */
export async function expectAlertsOutliveCrash(victim: TestServer, survivor: TestServer, revive: () => Promise<void>) {
  const hook = await startReceiver();
  onTestFinished(hook.close);
  const service = ["before", "during"];
  const { id } = await victim.write("POST", "channels", { type: "webhook", url: hook.url, service });
  const statuses = async () =>
    (await survivor.read("deliveries", { channel: id })).deliveries.map(({ status }) => status);
  await victim.send(traffic("before", "cut", 10, 0, { model: "gpt-4.1" }));
  await expect.poll(statuses, PATIENT).toEqual(["delivered"]);

  const past = [1, 2, 3, 4, 5, 6].map((weeks) => ({
    service: "past",
    output_tokens: 9,
    model: "gpt-4o",
    ts: Date.now() - weeks * 7 * DAY,
  }));
  await victim.send([...past, ...traffic("during", "cut", 10, 0, { model: "gpt-5" })]);
  // It answers once the evaluation is over, so breaking off shows that the crash came first.
  const evaluated = victim.read("findings").then(
    () => "finished",
    () => "cut short",
  );
  await sleep(300);
  await victim.stop("SIGKILL");
  expect(await evaluated).toBe("cut short");

  await revive();
  await survivor.read("findings");
  const evaluatedAt = Date.now() / 1000;
  const metric = async (name) =>
    Number(new RegExp(`^turnlog_${name} (.*)`, "m").exec(await (await survivor.request("/metrics")).text())?.[1]);
  await expect.poll(() => metric("alert_check_timestamp_seconds"), PATIENT).toBeGreaterThan(evaluatedAt);
  await expect.poll(statuses, PATIENT).toEqual(["delivered", "delivered"]);
  expect(hook.bodies().map(({ event, finding }) => `${event} ${finding.place.service}`)).toEqual([
    "firing before",
    "firing during",
  ]);
  expect(await metric('detector_failing{detector="truncation"}')).toBe(0);
  await survivor.write("DELETE", `channels/${id}`);
}
