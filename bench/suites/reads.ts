import { execFileSync } from "node:child_process";
import { DAY } from "@/lib/time/units";
import { fetchWhole, timed, watchMemory } from "../measure";
import { report, reportTiming } from "../report";
import type { Bench } from "../suite";

const MAIN_READS = [
  "truncation",
  "truncation?group_by=service,route",
  "truncation?interval=1d",
  "truncation?interval=1d&tz=Asia/Kolkata",
  "truncation?interval=6h&service=video",
  "cost",
  "cost?interval=1d",
  "cost?interval=1d&tz=America/New_York",
  "windows",
  "windows?service=novel",
  "turns",
  "turns?outcome=starved",
];

const READS_BY_FINE_FIELDS = [
  "truncation?group_by=instance",
  "truncation?group_by=tag.lang",
  "truncation?user=u-4242",
  "cost?user=u-4242",
  "cost?tag.lang=zh",
  "turns?user=u-4242",
  "turns?session=none-such",
];

export async function run(bench: Bench): Promise<void> {
  const { server, scan, turns, idBytes, targets, freshRange } = await bench.history();
  const peak = watchMemory(server);
  const read = (path: string, length?: number) => (): Promise<void> =>
    fetchWhole(server, `/api/v1/${path}${path.includes("?") ? "&" : "?"}${freshRange(length)}`);

  reportTiming("One plain FINAL scan of 30 days", scan);
  for (const path of MAIN_READS) reportTiming(`30 days: ${path}`, await timed(read(path)), targets.read);
  for (const path of ["truncation?interval=15m", "cost?interval=15m", "windows"]) {
    reportTiming(`1 day: ${path}`, await timed(read(path, DAY)), targets.read);
  }
  for (const path of READS_BY_FINE_FIELDS) reportTiming(`30 days: ${path}`, await timed(read(path), 3), 300);
  reportTiming("1 day: windows?group_by=instance", await timed(read("windows?group_by=instance", DAY), 3));

  report("Peak memory", peak(), "MB", { atMost: targets.memory });
  const kibibytes = Number.parseInt(execFileSync("du", ["-sk", server.dataDir], { encoding: "utf8" }), 10);
  report("Disk per turn, with its ids and rollups", (1024 * kibibytes) / turns, "bytes");
  report("Disk per turn, beside its ids", (1024 * kibibytes - idBytes) / turns, "bytes", { atMost: 40 });
}
