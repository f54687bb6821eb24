import { DEMO_BUDGETS } from "@/lib/demo/budgets";
import { demoRecords } from "@/lib/demo/demo-records";
import type { App } from "@/lib/server/app";
import { localUrl } from "@/lib/server/config";
import { addBudget } from "@/lib/settings/budgets";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { counted } from "@/lib/text/figures";
import { HOUR } from "@/lib/time/units";
import { addDemoAmount, listDemoTotals } from "./demo-bills";
import { addDemoPostmortem } from "./demo-postmortem";

const SEED = 1;

async function post(app: App, key: string, records: readonly object[]): Promise<void> {
  const response = await fetch(`${localUrl(app.config)}/api/v1/turns`, {
    method: "POST",
    headers: { authorization: `Bearer ${key}` },
    body: records.map((record) => JSON.stringify(record)).join("\n"),
  });
  const answer = await response.json();
  if (answer.accepted !== records.length) throw new Error(`The demo's records were refused: ${JSON.stringify(answer)}`);
}

/** Posts the simulated week as a shipper would, and writes up one of its incidents. */
export async function fillDemo(app: App): Promise<void> {
  const now = Date.now();
  const records = [...demoRecords(now, SEED)];
  console.log(`Sending ${counted(records.length, "simulated record")}…`);
  const key = await app.keyring.createKey({ name: "Demo traffic", role: "ingest" }, HOUR);
  await post(app, key, records);
  for (const budget of DEMO_BUDGETS) await addBudget(app.settings, budget);
  await app.store.billing.applyPlans();
  await new RollupBuilder(app.store).buildAll();
  await post(app, key, await listDemoTotals(app, now));
  await addDemoAmount(app, now);
  await app.episodes.catchUp();
  await addDemoPostmortem(app, now);
}
