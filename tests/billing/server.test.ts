import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { logs, postExport } from "../formats/otlp-exports";
import { startCommand } from "../support/command";
import { TestServer } from "../support/server";
import { paid, plan, refund, T0, turn } from "./examples";

const server = await TestServer.start();
afterAll(() => server.close());

async function exported(service: string) {
  const csv = await (await server.request(`/api/v1/turns?service=${service}&from=2020-01-01&format=csv`)).text();
  return Object.fromEntries(parse(csv, { columns: true, bom: true }).map(({ id, billing }) => [id, billing]));
}

test("records from turnlog send and OTLP show in an export, and outlast a crash and a resend", async () => {
  const turns = [paid("a"), paid("b"), paid("c"), turn("d", { user: "u" })];
  await server.send(turns, "service=chat");
  const folder = mkdtempSync(join(tmpdir(), "turnlog-billing-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "refunds.csv"), `request_id,ts\r\na,${T0}\r\n`);
  const settings = ["--service", "chat", "--set", "type=billing", "--set", "billing=refunded"];
  expect(await startCommand(server.url, ["send", ...settings, join(folder, "refunds.csv")]).exited).toBe(0);
  const lines = [refund("b"), plan("u", "free", T0)].map((line) => ({ ts: T0, body: JSON.stringify(line) }));
  await postExport(server, logs(lines), "chat", true);

  await server.stop("SIGKILL");
  await server.restart();
  const expected = { a: "refunded", b: "refunded", c: "paid", d: "free" };
  await expect.poll(() => exported("chat"), { timeout: 60_000, interval: 200 }).toEqual(expected);
  await server.send(turns, "service=chat");
  expect(await exported("chat")).toEqual(expected);
});

test("Sources says what matched nothing and what was skipped", async () => {
  const page = async (query = "") =>
    (await (await server.request(`/sources${query}`)).text()).replaceAll("<!-- -->", "");
  await server.send([paid("a"), refund("a"), refund("req-lost")], "service=shop");
  expect(await page()).toContain("sent 1 billing record that matched no turn.");
  expect(await page("?service=shop")).toMatch(/1 of its billing records matched no turn.*req-lost/s);
  await server.post(JSON.stringify({ request_id: "a", billing: "refunded" }), "service=shop");
  expect(await page("?service=shop")).toContain("look like billing records but were skipped");
});
