import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "@/lib/demo/random";
import { SECOND } from "@/lib/time/units";
import type { TestServer } from "@/tests/support/server";
import { secondsOf } from "../measure";
import { report } from "../report";
import { Ledger } from "./ledger";

const KILLS = 20;
const SENDERS = 4;
const MOST_POSTS_PER_LIFE = 450;

/** Some lives end during the first writes, and some last into merges and the building of rollups. */
export async function killUnderLoad(server: TestServer): Promise<void> {
  const ledger = new Ledger(server, 250);
  const random = new Random(Date.now());
  const restarts: number[] = [];
  for (let kill = 0; kill < KILLS; kill++) {
    let [posts, alive] = [0, true];
    const senders = Array.from({ length: SENDERS }, async () => {
      while (alive && posts++ < MOST_POSTS_PER_LIFE) await ledger.post();
    });
    await Promise.race([sleep(random.between(SECOND / 5, 6 * SECOND)), ...senders]);
    alive = false;
    await server.stop("SIGKILL");
    await Promise.all(senders);
    restarts.push(await secondsOf(() => server.restart()));
  }
  await ledger.settle();
  report(
    "Killed with SIGKILL under load",
    KILLS,
    "times",
    {},
    `${ledger.refusals.get(0) ?? 0} posts cut off and sent again`,
  );
  await ledger.reportAudit();
  report("  Slowest restart", Math.max(...restarts), "s");
}
