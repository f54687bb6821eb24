import { afterAll, expect, test } from "vitest";
import { HOUR, MINUTE } from "@/lib/time/units";
import { startCommand } from "../support/command";
import { ADMIN_KEY, TestServer } from "../support/server";

const server = await TestServer.start();
afterAll(() => server.close());

function release(service, version, length, vary = (_index): object | false => false, ago = 5 * MINUTE) {
  const start = Date.now() - ago;
  return Array.from({ length }, (_, index) => ({
    ...{ id: `${version}-${index}`, ts: start + Math.floor((index * 4 * MINUTE) / length), service, version },
    ...{ route: "chat", model: "gpt-4o", stop_reason: "stop", input_tokens: 1000, duration_ms: 1000 },
    output_tokens: 300 + ((index * 37) % 400),
    ...vary(index),
  }));
}

const cut = (index) => index % 10 === 0 && { stop_reason: "length" };
await server.send([
  ...["slow", "few", "new-route"].flatMap((service) => release(service, "1", 400)),
  ...release("slow", "2", 200, () => ({ duration_ms: 15_000 })),
  ...release("few", "2", 15),
  ...release("new-route", "2", 400, (index) => index % 2 === 0 && { route: "export", ...cut(index) }),
  ...["1", "2"].flatMap((version) => release("standing", version, 400, cut)),
  ...release("replaced", "1", 400, undefined, 3 * HOUR),
  ...release("replaced", "2", 200, () => ({ input_tokens: 9000 })),
]);

async function check(words: string) {
  const run = startCommand(server.url, ["check", "--service", ...words.split(" ")], { TURNLOG_KEY: ADMIN_KEY });
  return { code: await run.exited, output: run.output };
}

test("a slower release fails, with the table and a link to the same sides", async () => {
  const { code, output } = await check("slow --version 2 --baseline 1");
  expect(code).toBe(2);
  expect(output).toContain("FAILED: worse than 1 in duration for service=slow version=2 in the last 15m.");
  expect(output).toMatch(/^Duration, median +(9\d\d ms|1 s) +15 s +\+14 s .* WORSE$/m);
  expect(output).toMatch(/^Cost per turn .* same$/m);
  const link = new URL(output.trim().split("\n").at(-1));
  expect(await server.read("compare", link.search)).toMatchObject({ a: { turns: 400 }, b: { turns: 200 } });
});

test.each([
  ["slow --version 2", 0, "PASSED"],
  ["slow --version 2 --baseline 0", 3, "NO DATA: no turns of the baseline 0"],
  ["slow --baseline 1", 1, "--baseline needs one --version"],
  ["few --version 2", 3, "only 15 of the 100 judged turns needed"],
  ["few --version 1 --baseline 2", 3, "only 15 of the 100 judged turns needed on each side"],
  ["standing --version 2", 2, "FAILED: 1 finding"],
  ["standing --version 2 --baseline 1", 0, "ignored (the baseline has it too)"],
  ["new-route --version 2 --baseline 1", 2, "no turns on new-route / export, so only findings count there"],
  ["replaced --version 2 --baseline 1", 2, "FAILED: worse than 1 in cost"],
])("--service %s exits %i", async (words, code, text) => {
  expect(await check(words)).toEqual({ code, output: expect.stringContaining(text) });
});

test("a key that is tied to a service cannot compare another", async () => {
  const { key } = await server.write("POST", "keys", { name: "tied", role: "read", service: "slow" });
  const ask = (query) => server.request(`/api/v1/compare?${query}`, { key });
  expect((await ask("by=service&a=slow&b=few")).status).toBe(400);
  expect((await ask("by=service")).status).toBe(404);
  expect(await (await ask("")).json()).toMatchObject({ b: { filters: { service: ["slow"] }, turns: 200 } });
});
