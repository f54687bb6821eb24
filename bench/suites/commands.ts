import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DAY, HOUR } from "@/lib/time/units";
import { startCommand } from "@/tests/support/command";
import { ndjson } from "@/tests/support/server";
import { fetchWhole, secondsOf } from "../measure";
import { report } from "../report";
import type { Bench } from "../suite";
import { traffic } from "../traffic";

const SENT = 300_000;

export async function run(bench: Bench): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "turnlog-bench-"));
  const file = join(folder, "turns.ndjson");
  writeFileSync(file, ndjson(traffic({ from: Date.now() - HOUR, to: Date.now() }, { turns: SENT, pods: 72 })));
  const empty = await bench.emptyServer();
  const sending = await secondsOf(async () => {
    const send = startCommand(empty.url, ["send", file]);
    if ((await send.exited) !== 0) throw new Error(send.output);
  }).finally(() => rmSync(folder, { recursive: true }));
  report("turnlog send, one file", SENT / sending, "turns/s");
  await empty.stop();

  const { server, freshRange } = await bench.history();
  for (const format of ["csv", "ndjson"]) {
    const range = freshRange(DAY / 4);
    const { total } = await server.read("truncation", range);
    const exporting = await secondsOf(() => fetchWhole(server, `/api/v1/turns?format=${format}&${range}`));
    report(`Exporting 6 hours as ${format}`, total.turns / exporting, "turns/s");
  }
  await server.stop();
  report("Starting on the history", await secondsOf(() => server.restart()), "s", { atMost: 2 });
  report("The first read after that", 1000 * (await secondsOf(() => server.read("truncation", freshRange()))), "ms");
}
