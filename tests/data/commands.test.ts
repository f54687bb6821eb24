import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import {
  createWriteStream,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { packed, unpacked } from "@/lib/data/backup/archive";
import { demoRecords } from "@/lib/demo/demo-records";
import { DAY } from "@/lib/time/units";
import { ADMIN_KEY, COMMAND, INGEST_KEY, TestServer } from "../support/server";
import { rounded, turnAt } from "./figures";

const folder = mkdtempSync(join(tmpdir(), "turnlog-backup-"));
const server = await TestServer.start();
const NOW = Date.now();

afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true });
});

function turnlog(args, env = {}) {
  const options = { cwd: folder, env: { ...process.env, TURNLOG_URL: server.url, TURNLOG_KEY: ADMIN_KEY, ...env } };
  return new Promise((resolve) => {
    execFile(process.execPath, [COMMAND, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

async function figuresOn(some) {
  const range = { from: String(NOW - 10 * DAY), to: String(NOW) };
  return rounded(
    await Promise.all(["truncation", "cost", "windows", "turns", "findings"].map((name) => some.read(name, range))),
  );
}

test("a backup taken under ingest restores with the same figures, keys and prices", async () => {
  await server.send([...demoRecords(NOW, 1)].filter((_, index) => index % 5 === 0));
  await server.write("PUT", "prices", { model: "gpt-4o-mini", input: 7, output: 9 });
  const { key } = await server.write("POST", "keys", { name: "Reader", role: "read" });
  const figures = await figuresOn(server);

  const batch = (number) =>
    Array.from({ length: 100 }, (_, n) => turnAt(NOW + 1 + n, `${number}-${n}`, { service: "live" }));
  await server.send(batch(0));
  let [batches, finished] = [1, false];
  const saving = turnlog(["backup", "all.tar"]).finally(() => {
    finished = true;
  });
  while (!finished && batches < 2000) await server.send([...batch(batches++), ...batch(0)]);
  expect(await saving).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Saved and checked all.tar/) });
  expect(statSync(join(folder, "all.tar")).mode & 0o077).toBe(0);
  expect((await server.read("status")).last_backup).not.toBeNull();

  const dataDir = join(folder, "restored");
  const restored = await turnlog(["restore", "all.tar"], { TURNLOG_DATA_DIR: dataDir });
  expect(restored).toMatchObject({ code: 0, stderr: "", stdout: expect.stringMatching(/\d {2}turns/) });
  const copy = await TestServer.start({ dataDir });
  onTestFinished(() => copy.close());
  expect(await figuresOn(copy)).toEqual(figures);
  const { turns: live } = (await copy.read("truncation", { service: "live" })).total;
  expect(live).toBeGreaterThanOrEqual(100);
  expect(live).toBeLessThanOrEqual(100 * batches);
  expect((await copy.request("/api/v1/prices", { key })).status).toBe(200);

  const again = () => turnlog(["restore", "all.tar"], { TURNLOG_DATA_DIR: dataDir });
  expect((await again()).stderr).toContain("Another Turnlog is using");
  await copy.stop();
  expect(await again()).toMatchObject({ code: 1, stderr: expect.stringContaining("The stores are not empty") });
});

test("the server does not start on half a restore", async () => {
  await turnlog(["backup", "whole.tar"]);
  async function* spoilt() {
    yield* unpacked(join(folder, "whole.tar"));
    yield { name: "records/turns/999999.parquet", content: Buffer.from("x") };
  }
  await pipeline(packed(spoilt()), createWriteStream(join(folder, "spoilt.tar")));
  const dataDir = join(folder, "half");
  expect((await turnlog(["restore", "spoilt.tar"], { TURNLOG_DATA_DIR: dataDir })).code).toBe(1);
  await expect(TestServer.start({ dataDir })).rejects.toThrow("A restore into these stores has not finished");
});

test("tar and sha256sum can open and check a backup, and so can --check", async () => {
  await turnlog(["backup", "plain.tar"]);
  const cwd = join(folder, "opened");
  mkdirSync(cwd);
  execFileSync("tar", ["-xf", "../plain.tar"], { cwd });
  expect(String(execFileSync("sha256sum", ["-c", "SHA256SUMS"], { cwd }))).toContain("turnlog-backup.json: OK");
  expect((await turnlog(["restore", "--check", "plain.tar"])).stdout).toContain("plain.tar is whole");
  writeFileSync(join(folder, "cut.tar"), readFileSync(join(folder, "plain.tar")).subarray(0, -2000));
  expect(await turnlog(["restore", "--check", "cut.tar"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cut short"),
  });
});

test("a backup that fails leaves the earlier file as it was, and nothing else", async () => {
  writeFileSync(join(folder, "earlier.tar"), "earlier");
  const breaking = createServer((_, response) => response.write("part", () => response.destroy())).listen(
    0,
    "127.0.0.1",
  );
  await once(breaking, "listening");
  onTestFinished(() => void breaking.close());
  const failures = [
    [["earlier.tar"], {}, "earlier.tar exists"],
    [["earlier.tar", "--force"], { TURNLOG_KEY: INGEST_KEY }, "403"],
    [
      ["earlier.tar", "--force"],
      { TURNLOG_URL: `http://127.0.0.1:${breaking.address().port}` },
      "the server broke off",
    ],
    [["nowhere/new.tar"], {}, "Cannot write in nowhere"],
  ];
  for (const [args, env, message] of failures) {
    expect(await turnlog(["backup", ...args], env)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
  }
  expect(readdirSync(folder).filter((name) => name.startsWith("earlier"))).toEqual(["earlier.tar"]);
  expect(readFileSync(join(folder, "earlier.tar"), "utf8")).toBe("earlier");
});

test("an erasure over HTTP leaves the user's id in no file and no log", async () => {
  const fresh = await TestServer.start();
  onTestFinished(() => fresh.close());
  // Too random to compress, so it would be found as it is.
  const user = "q7Zk2XvB9mWc4LpT8rHd";
  const filesNaming = () =>
    readdirSync(fresh.dataDir, { recursive: true }).filter((name) => {
      const path = join(fresh.dataDir, name);
      return statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(user);
    });
  await fresh.send([turnAt(NOW - DAY, 1, { user, stop_reason: "length" }), turnAt(NOW - DAY, 2)]);
  await expect.poll(async () => (await fresh.read("status")).hours_to_roll_up, { timeout: 30_000 }).toBe(0);
  expect(await fresh.read("erasures/preview", { user })).toMatchObject({ turns: 1 });
  await expect.poll(filesNaming).not.toEqual([]);

  await fresh.write("POST", "erasures", { user });
  await expect.poll(filesNaming, { timeout: 90_000, interval: 500 }).toEqual([]);
  expect(fresh.output).not.toContain(user);
});
