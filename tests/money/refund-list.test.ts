import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { startCommand } from "../support/command";
import { ADMIN_KEY, TestServer } from "../support/server";

const T = Date.UTC(2025, 10, 15, 12);
const DAY = 86_400_000;
const RANGE = { from: "2025-11-15", to: "2025-11-16" };

let server: TestServer;
beforeAll(async () => {
  server = await TestServer.start();
  return () => server.close();
});

const cut = (id, more) => ({
  id,
  ts: T,
  service: "chat",
  env: "prod",
  model: "gpt-4o",
  request_id: id,
  user: "ann",
  stop_reason: "length",
  billing: "paid",
  charged: 10,
  ...more,
});
const fileAt = async (path) => Buffer.from(await (await server.request(`/api/v1/${path}`)).arrayBuffer());
const listOf = (query) => fileAt(`refunds.csv?${new URLSearchParams(query)}`);
const rowsOf = (file) => parse(file, { columns: true, bom: true });

test("the list that is sent back refunds its actions and no others, and leaves a frozen report as it was", async () => {
  await server.send([
    cut("plain"),
    cut("retried"),
    cut("retried-2", { request_id: "retried", ts: T + 1000, attempt: 2, billing: "free", charged: undefined }),
    cut("failed", { error: "overloaded", charged: 2.5 }),
    cut("bare", { request_id: undefined, user: undefined, env: undefined, charged: undefined }),
    cut("-odd", { user: '=张;"伟"', request_id: "@a,b", service: "video" }),
    cut("no-env", { request_id: "reused", env: undefined }),
    // These share an id with one above, and are not on the list.
    cut("other-env", { request_id: "reused", model: "o3" }),
    cut("other-user", { request_id: "plain", user: "bo", model: "o3" }),
    cut("other-day", { request_id: "plain", ts: T + 2 * DAY }),
  ]);
  const { id } = await server.write("POST", "incidents", { title: "Cuts", ...RANGE, filters: { model: ["gpt-4o"] } });
  await server.write("POST", `incidents/${id}/freeze`);

  const list = await listOf({ ...RANGE, model: "gpt-4o" });
  expect(rowsOf(list).map(({ turn_id, user, charged }) => [turn_id, user, charged])).toEqual([
    ["bare", "", ""],
    ["failed", "ann", "2.5"],
    ["no-env", "ann", "10"],
    ["plain", "ann", "10"],
    ["'-odd", `'=张;"伟"`, "10"],
    ["retried-2", "ann", "10"],
  ]);

  const folder = mkdtempSync(join(tmpdir(), "turnlog-refunds-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "refunds.csv"), list);
  const always = { from: "2025-01-01" };
  for (const _ of ["first", "second"]) {
    expect(
      await startCommand(server.url, ["send", join(folder, "refunds.csv")], { TURNLOG_KEY: ADMIN_KEY }).exited,
    ).toBe(0);
    expect(rowsOf(await listOf(always)).map(({ turn_id }) => turn_id)).toEqual([
      "other-env",
      "other-user",
      "other-day",
    ]);
    expect((await server.read("cost", always)).total).toMatchObject({
      turns: 10,
      refunded: { turns: 7 },
      paid_broken: { turns: 3, users: 2, charged: 30 },
    });
  }
  expect(await fileAt(`incidents/${id}/refunds.csv`)).toEqual(list);
  expect(rowsOf(await fileAt(`incidents/${id}/refunds.csv?revision=draft`))).toEqual([]);
});

test("a list with nobody on it has its header, and a mistyped filter is refused", async () => {
  expect(String(await listOf({ service: "none" })).trim()).toBe(
    "user,request_id,ts,charged,service,turn_id,env,type,billing",
  );
  expect((await server.request("/api/v1/refunds.csv?servce=chat")).status).toBe(400);
});
