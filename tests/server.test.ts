import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { COMMAND, freePort, TestServer } from "./support/server";

const server = await TestServer.start({ env: { TURNLOG_ADMIN_KEY: "", TURNLOG_INGEST_KEY: "" } });
afterAll(() => server.close());

const secretsIn = (name) => readFileSync(join(server.dataDir, name), "utf8").match(/tl_\w+/g);

describe("a first start with no terminal", () => {
  test("puts its keys and link in private files that the log names", async () => {
    const [admin, ingest] = secretsIn("keys.txt");
    expect((await server.request("/api/v1/keys", { key: admin })).status).toBe(200);
    expect((await server.request("/api/v1/turns", { key: ingest, method: "POST", body: "" })).status).toBe(200);
    for (const name of ["keys.txt", "sign-in-link.txt"]) {
      expect(statSync(join(server.dataDir, name)).mode & 0o777).toBe(0o600);
      expect(server.output).toContain(name);
    }
    expect(server.output).not.toContain("tl_");
  });

  test("stores no secret in the clear", () => {
    const stored = readdirSync(server.dataDir).filter((name) => name.startsWith("settings.db"));
    const bytes = stored.map((name) => readFileSync(join(server.dataDir, name), "latin1")).join("");
    expect(bytes).toContain("First admin key");
    for (const secret of [...secretsIn("keys.txt"), ...secretsIn("sign-in-link.txt")])
      expect(bytes).not.toContain(secret);
  });

  test("logs one JSON object per line", () => {
    for (const line of server.output.trim().split("\n")) expect(JSON.parse(line)).toMatchObject({ level: "info" });
  });

  test("keeps its keys over a restart, and makes no more", async () => {
    const keys = secretsIn("keys.txt");
    await server.restart();
    expect(secretsIn("keys.txt")).toEqual(keys);
    expect((await server.request("/api/v1/cost", { key: keys[0] })).status).toBe(200);
  });
});

describe("a start that cannot work stops with one line", () => {
  test.each([
    ["a bad port", () => ({ PORT: "eighty" }), /^turnlog: PORT: expected a port/],
    ["a short key", () => ({ TURNLOG_ADMIN_KEY: "short" }), /^turnlog: TURNLOG_ADMIN_KEY: expected at least 16/],
    [
      "a bad address",
      () => ({ TURNLOG_PUBLIC_URL: "example.com" }),
      /^turnlog: TURNLOG_PUBLIC_URL: expected an address/,
    ],
    ["a taken port", () => ({ PORT: String(server.port) }), /^turnlog: Port \d+ is taken/],
    ["a folder in use", () => ({ TURNLOG_DATA_DIR: server.dataDir }), /^turnlog: Another Turnlog is using/],
  ])("%s", async (_, settings, line) => {
    const env = {
      ...process.env,
      PORT: String(await freePort()),
      TURNLOG_DATA_DIR: join(server.dataDir, "other"),
      ...settings(),
    };
    const { status, stderr } = spawnSync(process.execPath, [COMMAND, "serve"], {
      env,
      encoding: "utf8",
      timeout: 60_000,
    });
    expect(stderr.trim().split("\n")).toEqual([expect.stringMatching(line)]);
    expect(status).toBe(1);
  });
});
