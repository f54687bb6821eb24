import { calcPrice, waitForUpdate } from "@pydantic/genai-prices";
import { expect, test } from "vitest";
import { findInCatalogue, SIZE_STEPS, TIME_OF_DAY_STEPS, TIME_OF_DAY_WORDS } from "@/lib/pricing/catalogue";
import { rateTable } from "@/lib/pricing/rate-table";
import { DAY } from "@/lib/time/units";

const LISTED = (await waitForUpdate()).flatMap((provider) => provider.models.map((model) => ({ provider, model })));

const conditionsOf = (model) => (Array.isArray(model.prices) ? model.prices : [{ prices: model.prices }]);
const isTimed = (model) => conditionsOf(model).some(({ constraint }) => constraint?.type === "time_of_date");
const isTiered = (model) => JSON.stringify(model.prices).includes("tiers");
const bothSides = (edges) => edges.flatMap((edge) => [edge - 1, edge]).filter((value) => value >= 0);

/** Every moment and size next to one at which the model's price may step. */
function casesOf(model) {
  const dates = conditionsOf(model).flatMap(({ constraint }) => constraint?.start_date ?? []);
  const days = ["2024-01-01", "2027-01-01", ...dates].flatMap((date) => [Date.parse(date) - DAY, Date.parse(date)]);
  const hours = isTimed(model) ? bothSides(TIME_OF_DAY_STEPS) : [0];
  const sizes = isTiered(model) ? bothSides(SIZE_STEPS) : [1000];
  const times = Array.isArray(model.prices)
    ? days.flatMap((day) => [...hours, DAY - 1].map((hour) => day + hour))
    : [days[0]];
  return times.flatMap((time) => sizes.map((size) => ({ time, size })));
}

const holds = ({ from, to }, value) => from <= value && value < to;

test("every listed model costs what the catalogue's own calculation gives, on both sides of each step", () => {
  const wrong = [];
  let compared = 0;
  for (const { provider, model } of LISTED) {
    const rows = rateTable({ provider: provider.id, model: model.id }, []);
    for (const { time, size } of casesOf(model)) {
      const [read, written] = [size >> 1, size >> 2];
      const usage = { input_tokens: size, cache_read_tokens: read, cache_write_tokens: written, output_tokens: 700 };
      const theirs = calcPrice(usage, model.id, { providerId: provider.id, timestamp: new Date(time) });
      const fitting = rows.filter(
        (row) => holds(row.days, time) && holds(row.timeOfDay, time % DAY) && holds(row.size, size),
      );
      expect(fitting).toHaveLength(1);
      const { rates } = fitting[0];
      // Some ids do not match their own entry, and some models are billed by the hour or page.
      if (!theirs || (!rates && !("input_mtok" in theirs.model_price))) continue;
      const input = (size - read - written) * rates.input + read * rates.cache_read + written * rates.cache_write;
      const ours = (input + 700 * rates.output) / 1e6;
      if (Math.abs(ours - theirs.input_price - theirs.output_price) > 1e-12)
        wrong.push([provider.id, model.id, time, size]);
      compared++;
    }
  }
  expect(wrong).toEqual([]);
  expect(compared).toBeGreaterThan(LISTED.length);
});

/** Whether every name that the rule accepts has one of the words in it. */
function needsTimedWord(match): boolean {
  if (match.or) return match.or.every(needsTimedWord);
  if (match.and) return match.and.some(needsTimedWord);
  const text = match.equals ?? match.starts_with ?? match.ends_with ?? match.contains ?? "";
  return TIME_OF_DAY_WORDS.some((word) => text.toLowerCase().includes(word));
}

test("rollups keep the time of day for every model whose price depends on it", () => {
  const timed = LISTED.filter(({ model }) => isTimed(model));
  expect(timed).not.toEqual([]);
  expect(timed.filter(({ model }) => !needsTimedWord(model.match))).toEqual([]);
});

test("prices depend on nothing but the date, the time of day and the size", () => {
  const constraints = LISTED.flatMap(({ model }) => conditionsOf(model).flatMap(({ constraint }) => constraint ?? []));
  const shapes = new Set(constraints.map((constraint) => Object.keys(constraint).sort().join()));
  expect([...shapes].sort()).toEqual(["end_time,start_time,type", "start_date,type"]);
});

test.each([
  ["", "anthropic/claude-sonnet-4-5", "anthropic/claude-sonnet-4-5"],
  ["our-gateway", "GPT-4o-2024-08-06", "openai/gpt-4o"],
  ["azure", "gpt-4o", "azure/gpt-4o"],
  ["openrouter", "google/gemini-2.5-pro", "openrouter/google/gemini-2.5-pro"],
  ["", "deepseek/deepseek-r1:free", "openrouter/deepseek/deepseek-r1:free"],
  ["Ollama", "deepseek-r1:7b", undefined],
  ["openai", "inhouse-8b", undefined],
])("provider %j and model %j are listed as %j", (provider, model, name) => {
  expect(findInCatalogue({ provider, model })?.name).toBe(name);
});
