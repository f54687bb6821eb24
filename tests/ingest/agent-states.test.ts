import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ingest } from "@/lib/ingest/ingest";
import { sourcesOf } from "@/lib/sources/for-ingest";
import {
  claudeMessage,
  claudeResult,
  codexCount,
  codexLine,
  compactedRollout,
  printedReply,
  SONNET,
} from "../formats/agent-lines";
import { T0 } from "../formats/read";
import { openTestApp } from "../support/app";
import { ndjson } from "../support/server";
import { post, turnsOf } from "./posting";

const app = await openTestApp();
const model = (ts: number, name: string) => codexLine(ts, "turn_context", { model: name });
const modelsIn = async (service: string) => (await turnsOf(app, service)).map((turn) => turn.model);

test("batches of one file that come at once keep every change of model", async () => {
  const names = ["a", "b", "c", "d", "e", "f"];
  await Promise.all(names.map((name, n) => post(app, [model(T0 + 10 * n, name)], "service=together")));
  await post(
    app,
    names.map((_, n) => codexCount(T0 + 10 * n + 1, [100, n + 1])),
    "service=together",
  );
  expect(await modelsIn("together")).toEqual(names);
});

test("batches that come out of order keep them too", async () => {
  const meta = codexLine(T0, "session_meta", { id: "s1" });
  for (const batch of [[model(T0 + 1, "a")], [model(T0 + 20, "a")], [meta], [model(T0 + 10, "b")]])
    await post(app, batch, "service=late");
  await post(app, [codexCount(T0 + 11, [100]), codexCount(T0 + 21, [100, 200])], "service=late");
  expect(await modelsIn("late")).toEqual(["b", "a"]);
});

test("an upload that stalls holds up no other, which sees what it has said so far", async () => {
  const [stalled, resumed] = [0, 1].map(() => {
    let open: () => void;
    return Object.assign(
      new Promise<void>((resolve) => {
        open = resolve;
      }),
      { open },
    );
  });
  async function* body() {
    yield Buffer.from(`${ndjson([model(T0, "a"), codexCount(T0 + 1, [100]), model(T0 + 2, "b")])}\n`);
    yield Buffer.from(`${ndjson([model(T0 + 10, "d")])}\n`);
    stalled.open();
    await resumed;
    yield Buffer.from(ndjson([codexCount(T0 + 5, [100, 200, 300])]));
  }
  const sources = await sourcesOf(app, { name: "test", role: "ingest" });
  const slow = ingest(app.store, body(), new URLSearchParams("service=stalled"), sources);
  await stalled;
  await post(app, [codexCount(T0 + 3, [100, 200]), model(T0 + 4, "c")], "service=stalled");
  // A chunk that closely follows another is read a little later.
  await expect
    .poll(
      async () => (await app.settings.formatState.findMany()).some(({ state }) => state.includes(`${T0 + 10},"d"`)),
      { timeout: 20_000 },
    )
    .toBe(true);
  resumed.open();
  await slow;
  expect(await modelsIn("stalled")).toEqual(["a", "b", "c"]);
});

test("Codex's two kinds of usage line never count twice, however its batches are reordered", async () => {
  const rollout = compactedRollout(T0);
  const batches = [2, 5, 8, 11].map((start) => rollout.slice(start, start === 11 ? undefined : start + 3));
  let runs = 0;
  await fc.assert(
    fc.property(fc.shuffledSubarray(batches, { minLength: 4 }), async (shuffled) => {
      const service = `shuffled-${++runs}`;
      for (const batch of [rollout.slice(0, 2), ...shuffled, rollout]) await post(app, batch, `service=${service}`);
      expect((await turnsOf(app, service)).map((turn) => turn.input_tokens).sort()).toEqual([
        1000, 2000, 3000, 4000, 9000,
      ]);
    }),
    { seed: 2, numRuns: Number(process.env.FUZZ ?? 1) * 6 },
  );
});

test("a run's replies and its totals that come at once count once", async () => {
  const replies = [1, 2, 3].map((n) => printedReply(claudeMessage(`msg_${n}`, [100, 0, 0, 1])));
  const result = claudeResult("r1", [300, 0, 0, 900], { [SONNET]: [300, 0, 0, 900] });
  await Promise.all([result, ...replies, result].map((line) => post(app, [line], "service=printed")));
  const turns = await turnsOf(app, "printed");
  expect(turns.map((turn) => [turn.input_tokens, turn.output_tokens]).sort()).toEqual([
    [0, 897],
    [100, 1],
    [100, 1],
    [100, 1],
  ]);
});
