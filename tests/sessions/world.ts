import * as fc from "fast-check";
import { expect } from "vitest";
import { Random } from "@/lib/demo/random";
import { ingest } from "@/lib/ingest/ingest";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import type { Filters } from "@/lib/records/dimensions";
import { BROKEN_OUTCOMES, classify, whyUnjudged } from "@/lib/records/outcome";
import { type App, datasetOf } from "@/lib/server/app";
import { savePrice } from "@/lib/settings/prices";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { DAY, HOUR, MINUTE } from "@/lib/time/units";
import { ndjson } from "../support/server";

export const START = Date.UTC(2026, 2, 1);
export const ALL_TIME = { from: 0, to: START + 100 * DAY };

export async function send(app: App, records: Iterable<unknown>) {
  const body = (async function* () {
    yield Buffer.from(ndjson(records));
  })();
  const report = await ingest(app.store, body, new URLSearchParams());
  expect(report).toMatchObject({ rejected: 0, skipped: 0 });
}

/** Dollars per million tokens. `own-large` changes its price on the second day, and `own-unpriced` has none. */
export function ratesOf({ model, ts }: { model: string; ts: number }) {
  if (model === "own-small") return { input: 1, output: 4 };
  if (model === "own-large") return ts < START + DAY ? { input: 10, output: 30 } : { input: 5, output: 20 };
  return undefined;
}

async function savePrices(app: App) {
  for (const [model, from] of [
    ["own-small", "1970-01-01"],
    ["own-large", "1970-01-01"],
    ["own-large", "2026-03-02"],
  ] as const) {
    const rates = ratesOf({ model, ts: Date.parse(from) }) as { input: number; output: number };
    await savePrice(app.settings, { model, from, ...rates, cache_read: null, cache_write: null });
  }
}

function messyTurn(random: Random, id: number, ts: number) {
  const maybe = <Value>(value: Value) => (random.chance(0.85) ? value : undefined);
  const lang = maybe(random.pick(["en", "zh", "it's"]));
  const cap = maybe(random.pick([100, 150]));
  const cut = random.chance(lang === "zh" ? 0.5 : 0.08);
  const sent = {
    type: "turn",
    id: `t${id}`,
    ts,
    service: random.pick(["a", "b"]),
    route: maybe(random.pick(["cli", "gateway"])),
    version: maybe(`v${Math.floor((ts - START) / DAY + random.fraction())}`),
    instance: maybe(random.pick(["p1", "p2"])),
    model: random.pick(["own-small", "own-large", "own-unpriced"]),
    session: maybe(`s${random.between(0, 30)}`),
    request_id: maybe(`r${random.between(0, 300)}`),
    attempt: random.chance(0.1) ? 2 : 1,
    purpose: random.chance(0.05) ? "probe" : undefined,
    billing: maybe(random.pick(["free", "paid"])),
    stop_reason: cut ? "length" : maybe(random.pick(["stop", "stop", "tool_calls", "error"])),
    input_tokens: maybe(random.between(0, 5000)),
    output_tokens: maybe(random.chance(cut ? 0.7 : 0.03) ? (cap ?? 120) : random.between(0, 160)),
    text_length: maybe(random.chance(0.1) ? 0 : 40),
    max_output_tokens: cap,
    context_window: maybe(random.pick([8000, 32_000])),
    request_bytes: maybe(random.between(500, 9000)),
    overhead_bytes: maybe(random.between(0, 600)),
    tools_offered: maybe(random.between(0, 12)),
    cost_usd: random.chance(0.1) ? random.between(0, 50) / 1000 : undefined,
    tags: lang ? { lang } : undefined,
  };
  const { outcome } = classify(sent);
  const judged = whyUnjudged(sent, outcome) === null;
  return { sent, turn: { ...sent, outcome, judged, broken: judged && BROKEN_OUTCOMES.includes(outcome) } };
}

export type WorldTurn = ReturnType<typeof messyTurn>["turn"];

export function costOf(turn: WorldTurn): number | null {
  const rates = ratesOf(turn);
  if (turn.cost_usd !== undefined) return turn.cost_usd;
  if (!rates || (turn.input_tokens ?? turn.output_tokens) === undefined) return null;
  return ((turn.input_tokens ?? 0) * rates.input + (turn.output_tokens ?? 0) * rates.output) / 1e6;
}

/**
 * Four days of turns with every field sometimes missing. They are rolled up, and then some of one hour are replaced,
 * so that a read mixes rollups with raw rows and must count the resent turns once.
 */
export async function fillWorld(app: App, seed: number): Promise<{ data: Dataset; turns: WorldTurn[] }> {
  const random = new Random(seed);
  const made = Array.from({ length: 2500 }, (_, id) => messyTurn(random, id, START + random.between(0, 4 * DAY - 1)));
  await savePrices(app);
  await send(
    app,
    made.map(({ sent }) => sent),
  );
  await new RollupBuilder(app.store).buildAll();

  const resent = [];
  for (const [id, { sent }] of made.entries()) {
    if (sent.ts < START + 50 * HOUR || sent.ts >= START + 53 * HOUR) continue;
    const next = messyTurn(random, id, sent.ts);
    next.sent.service = next.turn.service = sent.service;
    made[id] = next;
    resent.push(next.sent);
  }
  await send(app, resent);
  return { data: await datasetOf(app), turns: made.map(({ turn }) => turn) };
}

const FILTERS: Filters[] = [
  {},
  { service: ["a"] },
  { route: ["gateway", ""], model: ["own-large", "own-unpriced"] },
  { billing: ["free"] },
  { instance: ["p1"] },
  { "tag.lang": ["zh", "it's"] },
];

export const anySelection: fc.Arbitrary<Selection> = fc
  .tuple(fc.nat(2 * 24 * 60), fc.nat(3 * 24 * 60), fc.constantFrom(...FILTERS))
  .map(([start, length, filters]) => {
    const from = START - DAY / 2 + start * MINUTE;
    return { from, to: from + DAY + length * MINUTE, filters };
  });

export function fieldOf(turn: WorldTurn, field: string): string {
  return String((field === "tag.lang" ? turn.tags?.lang : turn[field as keyof WorldTurn]) ?? "");
}

export function selected(turns: readonly WorldTurn[], { from, to, filters }: Selection): WorldTurn[] {
  const passes = (turn: WorldTurn) =>
    Object.entries(filters).every(([field, values]) => values?.includes(fieldOf(turn, field)));
  return turns.filter((turn) => turn.ts >= from && turn.ts < to && passes(turn));
}

export const sum = (values: readonly (number | null | undefined)[]) =>
  values.reduce<number>((total, value) => total + (value ?? 0), 0);

export function grouped<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}

/** Matches a sum of floats whatever their order. */
export const about = (value: number | null) => (value === null ? null : expect.closeTo(value, 9));
