import { DEMO_BUDGETS } from "@/lib/demo/budgets";
import { demoRecords } from "@/lib/demo/demo-records";
import type { App } from "@/lib/server/app";
import { localUrl } from "@/lib/server/config";
import { addBudget } from "@/lib/settings/budgets";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { counted } from "@/lib/text/figures";
import { HOUR } from "@/lib/time/units";
import { addDemoPostmortem } from "./demo-postmortem";

const SEED = 1;

/** Posts the simulated week as a shipper would, and writes up one of its incidents. */
export async function fillDemo(app: App): Promise<void> {
  const now = Date.now();
  const lines = Array.from(demoRecords(now, SEED), (record) => JSON.stringify(record));
  console.log(`Sending ${counted(lines.length, "simulated record")}…`);
  const key = await app.keyring.createKey({ name: "Demo traffic", role: "ingest" }, HOUR);
  const response = await fetch(`${localUrl(app.config)}/api/v1/turns`, {
    method: "POST",
    headers: { authorization: `Bearer ${key}` },
    body: lines.join("\n"),
  });
  const answer = await response.json();
  if (answer.accepted !== lines.length) throw new Error(`The demo's records were refused: ${JSON.stringify(answer)}`);
  for (const budget of DEMO_BUDGETS) await addBudget(app.settings, budget);
  await new RollupBuilder(app.store).buildAll();
  await app.episodes.catchUp();
  await addDemoPostmortem(app, now);
}
