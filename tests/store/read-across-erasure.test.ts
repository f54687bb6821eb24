import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { openRoute } from "@/lib/http/route";
import { splitOf } from "@/lib/queries/breakdown";
import { readParameters } from "@/lib/queries/parameters";
import { truncation } from "@/lib/queries/truncation";
import { datasetOf, shareApp } from "@/lib/server/app";
import { digestOf, eraseRows } from "@/lib/store/erase";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { GRACE } from "@/lib/store/rollups/guarded-reads";
import { turnAt } from "../data/figures";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";

const app = await openTestApp();
const NOON = Date.UTC(2025, 2, 10, 12);

async function countTurns(data) {
  const parameters = readParameters(new URLSearchParams({ from: "2025-03-01", to: "2025-04-01" }));
  return (await truncation(data, parameters.selection, splitOf(data, parameters))).total.turns;
}

test("a read that an erasure overtakes gives no low figure, and the API reads again", async () => {
  const turn = (id) => turnAt(NOON + id, id, { user: id < 2 ? "leaving" : "staying" });
  await sendRecords(app, [0, 1, 2, 3, 4].map(turn));
  await new RollupBuilder(app.store).buildAll();
  const slow = await datasetOf(app);

  // New turns and new builds take nothing from a slow read.
  await sendRecords(app, [turn(5)]);
  await Promise.all([new RollupBuilder(app.store).buildAll(), sleep(GRACE)]);
  expect(await countTurns(slow)).toBe(5);

  const overtaken = [await datasetOf(app)];
  await eraseRows(app.store, { digest: digestOf("leaving"), service: null });
  await expect(countTurns(slow)).rejects.toMatchObject({ status: 503 });

  shareApp(app);
  const read = openRoute(async () => ({ turns: await countTurns(overtaken.pop() ?? (await datasetOf(app))) }));
  const response = await read(new Request("http://127.0.0.1/"), { params: Promise.resolve({}) });
  expect(await response.json()).toEqual({ turns: 4 });
});
