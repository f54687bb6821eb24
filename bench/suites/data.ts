import { deepStrictEqual } from "node:assert";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { DAY, MINUTE, SECOND } from "@/lib/time/units";
import { ADMIN_KEY, COMMAND, TestServer } from "@/tests/support/server";
import type { History } from "../history";
import { fetchWhole, secondsOf, timed, watchMemory } from "../measure";
import { report, reportTiming } from "../report";
import type { Bench } from "../suite";

const LONGEST_WAIT = 30 * MINUTE;

function turnlog(args: string[], env: Record<string, string>): Promise<unknown> {
  return promisify(execFile)(process.execPath, [COMMAND, ...args], { env: { ...process.env, ...env } });
}

async function until(isDone: () => Promise<unknown>): Promise<void> {
  for (const deadline = Date.now() + LONGEST_WAIT; !(await isDone()); await sleep(SECOND / 2)) {
    if (Date.now() > deadline) throw new Error("The work did not finish");
  }
}

/** Erasure and retention destroy turns, so they are timed on the restored copy. */
async function measureCopy(copy: TestServer, history: History): Promise<void> {
  const totalOn = async (server: TestServer): Promise<{ turns: number }> =>
    (await server.read("truncation", { from: String(history.span.from) })).total;
  const rollingUp = await secondsOf(() => until(async () => (await copy.read("status")).hours_to_roll_up === 0));
  report("Rebuilding the copy's rollups", rollingUp, "s");
  deepStrictEqual(await totalOn(copy), await totalOn(history.server));

  const peak = watchMemory(copy);
  const user = "u-1234";
  reportTiming("Finding a user's turns", await timed(() => copy.read("erasures/preview", { user }), 3));
  let erased = 0;
  const erasing = await secondsOf(async () => {
    erased = (await copy.write("POST", "erasures", { user })).turns;
    await until(async () => (await copy.read("erasures")).erasures[0].finished_at);
  });
  deepStrictEqual((await totalOn(copy)).turns, history.turns - erased);
  report(`Erasing a user with ${erased} turns`, erasing, "s", {}, `peak ${Math.round(peak())} MB`);

  const days = Math.ceil((Date.now() - history.span.to) / DAY) + 15;
  reportTiming(
    "Previewing retention of half the turns",
    await timed(() => copy.read("retention/preview", { days: String(days) }), 3),
  );
  report("Removing them", await secondsOf(() => copy.write("PUT", "retention", { days, confirm: true })), "s");
}

export async function run(bench: Bench): Promise<void> {
  const history = await bench.history();
  const { server } = history;
  reportTiming("Status page", await timed(() => fetchWhole(server, "/settings/status")));

  const folder = mkdtempSync(join(tmpdir(), "turnlog-bench-"));
  const [file, dataDir] = [join(folder, "backup.tar"), join(folder, "restored")];
  try {
    const peak = watchMemory(server);
    const saving = await secondsOf(() =>
      turnlog(["backup", file], { TURNLOG_URL: server.url, TURNLOG_KEY: ADMIN_KEY }),
    );
    report("turnlog backup", saving, "s", {}, `${Math.round(statSync(file).size / 1e6)} MB`);
    report("The server's peak memory meanwhile", peak(), "MB", { atMost: 1000 });
    report("turnlog restore", await secondsOf(() => turnlog(["restore", file], { TURNLOG_DATA_DIR: dataDir })), "s");
    const copy = await TestServer.start({ dataDir });
    await measureCopy(copy, history).finally(() => copy.close());
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
