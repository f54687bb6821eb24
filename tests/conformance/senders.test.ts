import { afterAll, expect, test } from "vitest";
import { TestServer } from "../support/server";
import { CALLS } from "./calls";
import { expectTurns } from "./expected-turn";
import { runSender, SENDERS } from "./run-sender";

const server = await TestServer.start();
afterAll(() => server.close());

const RUNS = SENDERS.flatMap((sender) =>
  Object.keys(sender.channel.setups ?? { "": null }).map((setup) => {
    const service = [sender.name, setup].filter(Boolean).join("-");
    return [service, sender, setup] as const;
  }),
);

test.each(RUNS)("%s: each stored turn is what was served", async (service, sender, setup) => {
  const calls = CALLS.filter((call) => sender.apis.includes(call.api));
  const made = await runSender(sender, calls, { turnlogUrl: server.url, service, setup });
  const { turns } = await server.read("turns", { service, limit: "1000" });

  const unclaimed = new Set(turns);
  for (const each of made) {
    const stored = turns.filter((turn) => Object.entries(each.labels).every(([field, value]) => turn[field] === value));
    for (const turn of stored) unclaimed.delete(turn);
    expect.soft(stored, each.call.name).toEqual(expectTurns(each, sender, service));
  }
  expect([...unclaimed]).toEqual([]);
});
