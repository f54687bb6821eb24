import { calcPrice, waitForUpdate } from "@pydantic/genai-prices";
import { expect, test } from "vitest";
import { spend } from "@/lib/queries/cost";
import { explainCost } from "@/lib/queries/cost-breakdown";
import { allTurns } from "@/lib/queries/turns";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { DAY, NO_END } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { listedCost } from "../support/naive-catalogue";
import { groupedBy, sum } from "../support/naive-records";
import { sendRecords } from "../support/send-records";

const app = await openTestApp();
const ALL = { from: 0, to: NO_END, filters: {} };
const USUAL_DAY = Date.parse("2026-02-01");

const LISTED = (await waitForUpdate())
  .flatMap((provider) => provider.models.map((model) => ({ provider: provider.id, model })))
  // A few ids are not names that match their own entry.
  .filter(({ provider, model }) => calcPrice({}, model.id, { providerId: provider }));

const bothSides = (edges) => [...new Set(edges)].flatMap((edge) => [edge - 1, edge]);

/** Every moment and size next to one at which the model's price steps. */
function edgesOf(model) {
  const text = JSON.stringify([model.prices, model.price_variants]);
  const found = (pattern) => Array.from(text.matchAll(pattern), ([, value]) => value);
  const days = found(/"start_date":"(.*?)"/g).map(Date.parse);
  const hours = found(/"(?:start|end)_time":"(.*?)"/g).map((time) => Date.parse(`1970-01-02T${time}`) % DAY);
  const times = [USUAL_DAY, ...days].flatMap((day) => [day, ...hours.map((hour) => day + hour)]);
  const sizes = [5000, ...bothSides(found(/"start":(\d+)/g).map((start) => Number(start) + 1))];
  // No turn can be stored ahead of its time.
  const past = (times.length > 1 ? bothSides(times) : times).filter((time) => time < Date.now());
  return past.flatMap((ts) => sizes.map((size) => ({ ts, size })));
}

/** Some of everything that any model has a rate for, each in an amount of its own. */
function usageOf(size) {
  return {
    input_tokens: size,
    cache_read_tokens: 1300,
    cache_write_tokens: 700,
    cache_write_1h_tokens: 290,
    output_tokens: 3000,
    reasoning_tokens: 410,
    extra_usage: {
      ...{ input_audio_tokens: 530, input_image_tokens: 370, input_video_tokens: 190 },
      ...{ cache_audio_read_tokens: 110, cache_image_read_tokens: 70, cache_video_read_tokens: 50 },
      ...{ output_audio_tokens: 230, output_image_tokens: 170, output_video_tokens: 130, output_citation_tokens: 310 },
      ...{ web_searches: 3, storage_searches: 5, input_text_messages: 7, input_characters: 1100 },
      ...{ audio_seconds: 61, input_audio_seconds: 61, input_document_pages: 13, input_annotated_document_pages: 2 },
    },
  };
}

const TURNS = LISTED.flatMap(({ provider, model }) =>
  edgesOf(model).flatMap(({ ts, size }) =>
    [undefined, "batch", "flex", "priority"].map((service_tier) => {
      return { service: provider, provider, model: model.id, ts, service_tier, stop_reason: "stop", ...usageOf(size) };
    }),
  ),
).map((turn, index) => ({ ...turn, id: String(index) }));

const isClose = (ours, theirs) => ours !== null && Math.abs(ours - theirs) <= 1e-11 * theirs;

test("every listed model, on every tier and both sides of every step, costs what the catalogue calculates", async () => {
  await sendRecords(app, TURNS);
  const expected = TURNS.map((turn) => listedCost(turn, turn.provider, turn.model).dollars);

  const data = { ...(await app.store.snapshot()), prices: [] };
  const wrong = [];
  let compared = 0;
  for await (const page of allTurns(data, ALL, {})) {
    for (const turn of page) {
      const { charges } = explainCost(turn, []);
      const itemised = sum(charges, ({ dollars }) => dollars);
      const right = [turn.cost_usd, itemised].every((ours) => isClose(ours, expected[turn.id]));
      if (!right || charges.some(({ count }) => count < 0)) {
        wrong.push([turn.provider, turn.model, turn.ts, turn.service_tier, turn.cost_usd, expected[turn.id]].join());
      }
      compared++;
    }
  }
  expect(wrong.slice(0, 20)).toEqual([]);
  expect(compared).toBe(TURNS.length);
  expect(LISTED.length).toBeGreaterThan(1500);

  await new RollupBuilder(app.store).buildAll();
  const rolledUp = { ...(await app.store.snapshot()), prices: [] };
  const { rows } = await spend(rolledUp, ALL, { groupBy: ["provider", "model"], limit: 10_000 });
  const byModel = groupedBy(TURNS, ({ provider, model }) => [provider, model]);
  const totalOf = ({ provider, model }) =>
    sum(byModel.get(JSON.stringify([provider, model])), ({ id }) => expected[id]);
  expect(rows).toHaveLength(byModel.size);
  expect(rows.filter((row) => !isClose(row.cost_usd, totalOf(row.group)))).toEqual([]);
}, 180_000);
