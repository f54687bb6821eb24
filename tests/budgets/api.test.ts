import { afterAll, expect, test } from "vitest";
import { TestServer } from "../support/server";

const server = await TestServer.start();
afterAll(() => server.close());

const call = async (method: string, path: string, body?: unknown, key?: string) => {
  const response = await server.request(`/api/v1/${path}`, { method, body: JSON.stringify(body), key });
  return { status: response.status, ...(await response.json()) };
};
const MONTHLY = { period: "month", usd: 500 };

test("a budget is added, listed, changed and removed, and the log of changes names no user", async () => {
  const filters = { service: "chat", billing: ["FREE", "free", "unlabelled"], user: ["u-secret"] };
  const added = await server.write("POST", "budgets", { filters, ...MONTHLY });
  const read = { service: ["chat"], billing: ["free", ""], user: ["u-secret"] };
  expect(added).toEqual({ id: expect.any(String), filters: read, ...MONTHLY });
  const changed = await server.write("PATCH", `budgets/${added.id}`, { usd: 20, period: "day" });
  expect(changed).toEqual({ ...added, usd: 20, period: "day" });
  expect((await server.read("budgets")).budgets).toMatchObject([{ ...changed, state: "unknown", forecast_usd: null }]);
  await server.write("DELETE", `budgets/${added.id}`);

  expect(await server.read("budgets")).toEqual({ budgets: [] });
  for (const method of ["GET", "DELETE"])
    expect(await call(method, `budgets/${added.id}`)).toMatchObject({ status: 404 });
  const turns = "free and unlabelled turns of 1 user on chat";
  expect((await server.read("changes")).changes.map(({ what }) => what)).toEqual([
    `Removed the budget of $20.00 a day for ${turns}`,
    `Changed the budget of $500.00 a month for ${turns} to $20.00 a day for ${turns}`,
    `Added a budget of $500.00 a month for ${turns}`,
  ]);
});

test.each([
  [{ usd: 0 }, "usd: expected a number of dollars above 0"],
  [{ usd: "500" }, "usd: expected a number"],
  [{ usd: undefined }, "usd: expected a number"],
  [{ period: "week" }, "period: expected day or month"],
  [{ filters: { servce: ["chat"] } }, 'got "servce"'],
  [{ filters: { from: ["now-1h"] } }, 'got "from"'],
  [{ filters: { billing: ["gratis?"] } }, "billing: expected paid, free, refunded or unlabelled"],
  [{ filters: { service: [] } }, "filters.service: expected at least one value"],
  [{ filters: { service: [""] } }, "service: every turn has one"],
  [{ filters: { service: [7] } }, "filters.service: expected a value or a list of values"],
  [{ filters: ["chat"] }, "filters: expected an object"],
  [{ filter: { service: ["chat"] } }, '"filter"'],
])("%j is refused", async (fault, words) => {
  expect(await call("POST", "budgets", { ...MONTHLY, ...fault })).toEqual({
    status: 400,
    error: { message: expect.stringContaining(words) },
  });
});

test("a tied key learns only of the budgets that are for its service alone", async () => {
  const { key } = await server.write("POST", "keys", { name: "tied", role: "read", service: "mine" });
  const add = (filters) => server.write("POST", "budgets", { filters, period: "month", usd: 1 });
  const [own, ...others] = [
    await add({ service: ["mine"] }),
    await add({ service: ["theirs"] }),
    await add({ service: ["mine", "theirs"] }),
    await add(undefined),
    await add({ "tag.o'k": ["\u0000\\'"] }),
  ];
  const turn = { model: "gpt-4o", stop_reason: "stop", cost_usd: 2 };
  await server.send(["mine", "theirs"].map((service) => ({ ...turn, service })));

  const { budgets } = await call("GET", "budgets", undefined, key);
  expect(budgets).toMatchObject([{ ...own, state: "over", spent: { turns: 1, cost_usd: 2 } }]);
  for (const { id } of others)
    expect(await call("GET", `budgets/${id}`, undefined, key)).toMatchObject({ status: 404 });
  const findBudgets = async (as?: string) =>
    (await call("GET", "findings", undefined, as)).findings.filter(({ kind }) => kind === "budget").map(({ id }) => id);
  expect(await findBudgets(key)).toEqual([budgets[0].finding]);

  const hidden = (await findBudgets()).filter((id) => id !== budgets[0].finding);
  expect(hidden).toHaveLength(3);
  for (const id of hidden) {
    for (const path of [`findings/${id}`, `turns?finding=${id}`]) {
      expect(await call("GET", path, undefined, key)).toMatchObject({ status: 404 });
    }
    const [{ turns: counted }, { turns }] = [
      (await server.read("findings")).findings.find((finding) => finding.id === id),
      await server.read("turns", { finding: id }),
    ];
    expect(turns).toHaveLength(counted);
  }
});
