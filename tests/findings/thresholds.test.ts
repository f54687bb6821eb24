import { afterAll, beforeAll, expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { TestServer } from "../support/server";
import { EMPTY, oneIn, turns } from "./traffic";
import { SPAN } from "./world";

let server: TestServer;
beforeAll(async () => {
  server = await TestServer.start();
});
afterAll(() => server.close());

const patch = (query: string, body: object) =>
  server.request(`/api/v1/thresholds${query}`, { method: "PATCH", body: JSON.stringify(body) });

const faulty = async () =>
  (await server.read("findings")).findings
    .filter(({ kind }) => kind === "empty_replies")
    .map(({ place }) => place.service[0])
    .sort();

test("a service's own threshold outlasts the general one, until it is removed", async () => {
  const records = ["__proto__", "plain"].flatMap((service) =>
    turns(new Random(service), SPAN, 400, (progress) => ({ service, ...(oneIn(10, 400, progress) && EMPTY) })),
  );
  await server.send(records);
  expect(await faulty()).toEqual(["__proto__", "plain"]);

  await patch("?service=__proto__", { empty_rate: 0.002 });
  await patch("", { empty_rate: 0.5 });
  expect(await faulty()).toEqual(["__proto__"]);
  const { thresholds, defaults, services } = await server.read("thresholds", [["service", "__proto__"]]);
  expect([thresholds.empty_rate, defaults.empty_rate, Object.entries(services)]).toEqual([
    0.002,
    0.5,
    [["__proto__", { empty_rate: 0.002 }]],
  ]);

  await patch("?service=__proto__", { empty_rate: null });
  expect(await faulty()).toEqual([]);
  expect((await server.read("thresholds")).services).toEqual({});
});

test.each(["?servce=a", "?service=", "?service=a&service=b", `?service=${"a".repeat(5000)}`])(
  "a bad parameter changes nothing: %#",
  async (query) => {
    const before = await server.read("thresholds");
    expect((await patch(query, { starved_rate: 0.3 })).status).toBe(400);
    expect(await server.read("thresholds")).toEqual(before);
  },
);
