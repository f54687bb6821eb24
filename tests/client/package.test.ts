import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { CONFIGURATIONS } from "@/lib/sources/configurations";
import { INGEST_KEY, ROOT, TestServer } from "../support/server";
import { saidBy, storedTurns } from "../support/stored-turns";
import { provider } from "./support";

const server = await TestServer.start();
const folder = mkdtempSync(join(tmpdir(), "turnlog-client-"));
afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true, force: true });
});

const env = {
  PATH: process.env.PATH,
  HOME: folder,
  OPENAI_BASE_URL: provider.url,
  OPENAI_API_KEY: "k",
  npm_config_offline: "true",
};
const run = (command: string) => promisify(execFile)("sh", ["-c", command], { cwd: folder, env });

const APP = `
const request_id = "r1";
log.startup({ context_window: 1_000_000 });
const reply = await log.with({ user: "u1", billing: "paid", request_id, context_window: 200_000 }, () =>
  openai.chat.completions.create({ model: "asked", max_tokens: 12, messages: [] }));
log.billing({ turn_id: reply.id, billing: "refunded" });
// @ts-expect-error
log.with({ billing: "trial" }, () => 0);
console.log(JSON.stringify(await log.flush(60_000)));`;

test("what the first page offers installs, type-checks and logs a call", async () => {
  const offer = CONFIGURATIONS.find(({ id }) => id === "client");
  const target = { baseUrl: server.url, key: INGEST_KEY, service: "offered", file: "" };
  writeFileSync(join(folder, "package.json"), '{"type":"module"}');
  await run(offer.install(target));
  expect(statSync(join(folder, "turnlog-client.tgz")).size).toBeLessThan(100_000);
  expect(readdirSync(join(folder, "node_modules")).sort()).toEqual([".package-lock.json", "turnlog-client"]);
  const code = readFileSync(join(folder, "node_modules/turnlog-client/dist/index.js"), "utf8");
  expect(code.match(/^import .*|\b(process|Buffer|require|setImmediate)\b[.(]/gm)).toEqual([
    'import { AsyncLocalStorage } from "node:async_hooks";',
  ]);

  symlinkSync(join(ROOT, "node_modules/openai"), join(folder, "node_modules/openai"));
  writeFileSync(join(folder, "app.ts"), offer.write(target) + APP);
  await run(`'${ROOT}/node_modules/.bin/tsc' --noEmit --strict --exactOptionalPropertyTypes --module nodenext app.ts`);
  expect(await run("node app.ts")).toEqual({
    stdout: '{"unsent":0,"dropped":0}\n',
    stderr: expect.stringContaining("turnlog: billing was left out: expected paid, free or refunded.\n"),
  });

  expect((await storedTurns(server, "offered")).map((turn) => saidBy(turn, ["id"]))).toEqual([
    {
      ...{ id: "chatcmpl-abc", provider: new URL(provider.url).host, model: "answered", outcome: "truncated" },
      ...{ stop_reason: "length", input_tokens: 30, cache_read_tokens: 10, output_tokens: 12, max_output_tokens: 12 },
      ...{ text_length: 7, tool_calls: 0, tools_offered: 0, overhead_bytes: 0, duration_ms: expect.any(Number) },
      ...{ user: "u1", request_id: "r1", billing: "refunded", context_window: 200_000 },
      request_bytes: provider.received[0].body.length,
    },
  ]);
  expect((await server.read("windows", { service: "offered" })).rows).toMatchObject([{ status: "mismatch" }]);
});
