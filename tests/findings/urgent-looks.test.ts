import { expect, test, vi } from "vitest";
import { Episodes } from "@/lib/findings/episodes/episodes";
import { evaluateWeek } from "@/lib/findings/evaluation/week";
import { traffic } from "../alerts/traffic";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";

const app = await openTestApp();

/** A whole week's answer is held back for as long as this is pending. */
let flood = Promise.withResolvers<void>();
const began = vi.fn();
const episodes = new Episodes(
  app.store,
  app.settings,
  async (request) => {
    const evaluation = await evaluateWeek(await app.store.snapshot(), request);
    if (request.told) return evaluation;
    began();
    await flood.promise;
    return evaluation;
  },
  20,
);

async function listCuts() {
  const all = (await episodes.read()).episodes.filter(({ kind }) => kind === "truncation");
  return all.map(({ where, impact, resolvedAt }) => [where.service, impact.turns, resolvedAt]).sort();
}

test("a fault that begins while a week is slow to judge is stored meanwhile, once, and outlasts that older answer", async () => {
  await sendRecords(app, traffic("known", "cut", 20, 10));
  flood.resolve();
  await episodes.catchUp();

  flood = Promise.withResolvers();
  began.mockClear();
  await sendRecords(app, traffic("known", "cut", 10, 5));
  const slow = episodes.catchUp();
  await vi.waitFor(() => expect(began).toHaveBeenCalled(), 100_000);
  await sendRecords(app, [...traffic("fresh", "cut", 10, 0), ...traffic("known", "cut", 5, 0)]);
  const fresh = ["fresh", 80, null];
  await vi.waitFor(async () => expect(await listCuts()).toEqual([fresh, ["known", 80, null]]), 100_000);

  flood.resolve();
  await slow;
  expect(await listCuts()).toContainEqual(fresh);
  await episodes.catchUp();
  expect(await listCuts()).toEqual([fresh, ["known", 240, null]]);
});
