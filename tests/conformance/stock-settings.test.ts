import { afterAll, expect, test } from "vitest";
import { TestServer } from "../support/server";
import { CALLS, type Call } from "./calls";
import { runSender, SENDERS } from "./run-sender";

const server = await TestServer.start();
afterAll(() => server.close());

// Dollars at list prices, for one of each kind:
//                                       gpt-5                             claude-sonnet-4-6
// whole, cut, starved, blank and tools  9,500 × 1.25 + 9,134 × 10         9,500 × 3 + 9,134 × 15
//                                       = 0.103215                        = 0.16551
// cached                                110,000 × 1.25 + 40,000 × 0.125   80,000 × 3 + 40,000 × 0.3 + 10,000 × 3.75
//                                       + 200 × 10 = 0.1445               + 20,000 × 6 + 200 × 15 = 0.4125
// tier (flex)                           9,000 × 0.625 + 600 × 5 = 0.008625
// limited                               0                                 0
const PLAIN_KINDS = ["whole", "cut", "starved", "blank", "tools", "limited"];

/** Each app makes the calls of which its instrumentation passes on all that is billed. */
const APPS = [
  {
    name: "traced-official-stock",
    makes: ({ api, kind }: Call) => api === "chat" && PLAIN_KINDS.includes(kind),
    truth: { judged: 10, cut: 4, dollars: 2 * 0.103215 },
    shown: { rate: "40%", cost: "$0.21" },
  },
  {
    name: "traced-ai-sdk-6",
    makes: ({ kind }: Call) => [...PLAIN_KINDS, "cached"].includes(kind),
    truth: { judged: 36, cut: 12, dollars: 4 * (0.103215 + 0.1445) + 2 * (0.16551 + 0.4125) },
    shown: { rate: "33.3%", cost: "$2.15" },
  },
  {
    name: "traced-openinference-openai",
    makes: ({ kind }: Call) => [...PLAIN_KINDS, "cached", "tier"].includes(kind),
    truth: { judged: 28, cut: 8, dollars: 4 * (0.103215 + 0.1445 + 0.008625) },
    shown: { rate: "28.6%", cost: "$1.03" },
  },
  {
    name: "traced-openllmetry-anthropic-nested",
    makes: ({ kind }: Call) => [...PLAIN_KINDS, "cached"].includes(kind),
    truth: { judged: 12, cut: 4, dollars: 2 * (0.16551 + 0.4125) },
    shown: { rate: "33.3%", cost: "$1.16" },
  },
];

/** The words of the page's verdict, as the server sends them. */
async function readVerdict(path: string): Promise<string> {
  const page = await (await server.request(path)).text();
  return /data-verdict[^>]*>(.*?)<\/div>/s.exec(page)[1].replace(/<[^>]*>/g, "");
}

test.each(APPS)("$name with stock settings shows its true truncation rate and cost", async (app) => {
  const { name: service, makes, truth, shown } = app;
  const sender = SENDERS.find(({ name }) => name === service);
  const calls = CALLS.filter((call) => sender.apis.includes(call.api) && makes(call));
  expect(sender.env).toBeUndefined();
  await runSender(sender, calls, { turnlogUrl: server.url, service, setup: "protobuf" });

  expect((await server.read("truncation", { service })).total).toMatchObject({
    turns: calls.length,
    judged: truth.judged,
    truncation_rate: truth.cut / truth.judged,
  });
  expect((await server.read("cost", { service })).total).toMatchObject({
    turns: calls.length,
    cost_usd: expect.closeTo(truth.dollars, 9),
    unpriced_turns: 0,
    partial_turns: 0,
  });
  expect(await readVerdict(`/truncation?service=${service}`)).toContain(`${shown.rate} of replies were cut off`);
  expect(await readVerdict(`/cost?service=${service}`)).toContain(`cost ${shown.cost}`);
});
