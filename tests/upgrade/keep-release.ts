// Keeps a data folder and a backup that a release wrote, with its answers, for every later build to open.
// Usage: npx tsx tests/upgrade/keep-release.ts PATH/TO/bin/turnlog.cjs 0.1.0
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { joinAs } from "../support/people";
import { TestServer } from "../support/server";
import { answersFrom } from "./answers";
import { JOURNALLED, postAll, RANGE } from "./posts";

const [program, release] = process.argv.slice(2);
const folder = join(import.meta.dirname, "releases", release);
const server = await TestServer.start({ program, env: { TURNLOG_PUBLIC_URL: "http://turnlog.test" } });
try {
  await postAll(server);
  await server.write("PUT", "prices", { model: "inhouse-8b", input: 0.2, output: 0.6, cache_read: 0.05 });
  await server.write("PUT", "mappings", { service: "orders", rules: [{ from: "usage.out", to: "output_tokens" }] });
  await server.write("POST", "channels", { type: "webhook", url: "http://127.0.0.1:9/", service: ["never-seen"] });
  const { key } = await server.write("POST", "keys", { name: "Reader", role: "read" });
  const { findings } = await server.read("findings", { ...RANGE, service: "video" });
  const { id: finding } = findings.find(({ kind }) => kind === "truncation");
  await server.write("POST", `findings/${finding}/mute?${new URLSearchParams(RANGE)}`, { reason: "Being fixed" });
  const incident = { title: "Cut rewrites", from: RANGE.from, to: RANGE.to, filters: { service: ["video"] } };
  await server.write("POST", `incidents/${(await server.write("POST", "incidents", incident)).id}/freeze`);
  while ((await server.read("status")).hours_to_roll_up > 0) await sleep(500);
  await joinAs(server, "viewer");

  const answers = await answersFrom(server);
  const backup = await (await server.request("/api/v1/backup")).arrayBuffer();
  for (const turn of JOURNALLED) await server.send([turn]);
  await server.stop("SIGKILL");

  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "answers.json.gz"), gzipSync(JSON.stringify({ key, answers })));
  writeFileSync(join(folder, "backup.tar.gz"), gzipSync(backup));
  execFileSync("tar", ["-czf", join(folder, "data.tar.gz"), "--owner=0", "--group=0", "-C", server.dataDir, "."]);
} finally {
  await server.close();
}
