import type { Random } from "@/lib/demo/random";
import { DAY, floorTo, HOUR, MINUTE } from "@/lib/time/units";
import { MODELS } from "./naive-cost";
import { fieldOf, KNOWN_REASONS, naiveStore } from "./naive-records";

/** Each is followed within a week by a change of clocks, of month, or of a catalogue price. */
const STARTS = ["2026-03-07", "2025-06-07", "2025-10-29"].map(Date.parse);
const LENGTH = 7 * DAY;

const WINDOWS = [200_000, 200_000, 200_000, 220_000, 220_001, 180_000, 179_999, 1_000_000];
const CAPS = [0, 1, 500, 1500, 1500, 4096, 16_000];
const ZONES = ["UTC", "America/New_York", "Asia/Kathmandu", "Asia/Kolkata", "Australia/Lord_Howe", "Europe/Berlin"];
const FIELDS = `env service instance route version model provider session user purpose billing outcome stop_reason
  tag.lang tag.o'dd`.split(/\s+/);

/** Records that crowd together, sit on the edges of spans and lack fields, and questions to ask about them. */
export class RandomHistory {
  readonly from: number;
  readonly #busyTimes: number[];
  readonly #models: typeof MODELS;
  readonly #takenByTurns = new Set<number>();
  readonly #takenByStartups = new Set<number>();

  constructor(private readonly random: Random) {
    this.from = random.pick(STARTS);
    this.#busyTimes = Array.from({ length: 8 }, () => floorTo(this.from + random.between(0, LENGTH), 30 * MINUTE));
    this.#models = MODELS.filter((_, index) => index < 2 || random.chance(0.6));
  }

  #maybe<Value>(odds: number, values: readonly Value[]): Value | undefined {
    return this.random.chance(odds) ? this.random.pick(values) : undefined;
  }

  time(): number {
    const { random } = this;
    const near = random.pick(this.#busyTimes) + random.between(-20 * MINUTE, 20 * MINUTE);
    const time = random.chance(0.7) ? near : this.from + random.between(0, LENGTH);
    return random.chance(0.7)
      ? time
      : floorTo(time, random.pick([MINUTE, 5 * MINUTE, HOUR, DAY])) - random.between(0, 1);
  }

  /** Which of two records with one time is the later is left open, so no two of a kind share one. */
  #untaken(taken: Set<number>, time = this.time()): number {
    if (taken.has(time)) return this.#untaken(taken, time + this.random.between(1, 50));
    taken.add(time);
    return time;
  }

  #place(odds: number) {
    return {
      service: this.random.pick(["video", "чат"]),
      env: this.#maybe(odds, ["prod"]),
      route: this.#maybe(odds, ["cli", "cli", "写作"]),
      instance: this.#maybe(odds, ["a", "b", "c"]),
      version: this.#maybe(odds, ["1", "2"]),
    };
  }

  turn(time?: number) {
    const { random } = this;
    const { provider, model } = random.pick(this.#models);
    const cap = this.#maybe(0.7, CAPS);
    const nearCap = Math.max(0, (cap ?? 4096) + random.between(-1, 2));
    const output = this.#maybe(0.88, [nearCap, random.between(0, 600), random.around(900, 1.5)]);
    const input = this.#maybe(0.85, [0, 200_000, 200_001, random.between(0, 300_000), random.between(0, 9000)]);
    const partOf = (whole) => (whole === undefined ? undefined : this.#maybe(0.5, [random.between(0, whole >> 1)]));
    const [read, written, reasoning] = [partOf(input), partOf(input), partOf(output)];
    const extra = Object.entries({
      web_searches: this.#maybe(0.5, [1, 3]),
      code_interpreter_calls: this.#maybe(0.2, [2]),
      input_audio_tokens: partOf(input && input - (read ?? 0) - (written ?? 0)),
      output_image_tokens: random.chance(0.3) && partOf(output),
    }).filter(([, count]) => count);
    return {
      ...this.#place(0.9),
      id: `call-${random.between(0, 200)}`,
      ts: this.#untaken(this.#takenByTurns, time),
      provider,
      model,
      session: this.#maybe(0.7, ["s1", "s2", "s3"]),
      user: this.#maybe(0.7, ["u1", "u2", "u3", "u4", "사용자"]),
      request_id: this.#maybe(0.8, [`req-${random.between(0, 120)}`]),
      attempt: this.#maybe(0.5, [1, 2, 2, 3]),
      purpose: this.#maybe(0.15, ["probe", "embedding", "title"]),
      billing: this.#maybe(0.85, ["paid", "paid", "free", "free", "refunded"]),
      stop_reason: this.#maybe(0.95, [...KNOWN_REASONS, "stop", "stop", "length", "no-such-reason"]),
      error: this.#maybe(0.09, [
        "overloaded",
        "429 Too Many Requests",
        `prompt is too long: ${random.between(1, 300_000)} tokens > 9 maximum`,
      ]),
      input_tokens: input,
      context_tokens: input ? this.#maybe(0.15, [Math.ceil(input / 3), Math.min(input, 200_000)]) : undefined,
      cache_read_tokens: read,
      cache_write_tokens: written,
      cache_write_1h_tokens: partOf(written),
      service_tier: this.#maybe(0.3, ["batch", "flex", "priority"]),
      extra_usage: extra.length > 0 && random.chance(0.3) ? Object.fromEntries(extra) : undefined,
      output_tokens: output,
      reasoning_tokens: reasoning,
      max_output_tokens: cap,
      text_length: this.#maybe(0.85, [0, 40, 900]),
      tool_calls: this.#maybe(0.3, [0, 2]),
      context_window: this.#maybe(0.8, WINDOWS),
      declared_window: this.#maybe(0.04, WINDOWS),
      cost_usd: this.#maybe(0.15, [0, random.fraction()]),
      charged: this.#maybe(0.6, [0, 0.1, 12]),
      tags: { lang: this.#maybe(0.7, ["zh", "en"]), "o'dd": this.#maybe(0.2, ["\\'"]) },
    };
  }

  reading() {
    return {
      ...this.#place(0.9),
      type: "context",
      id: this.random.id("reading"),
      ts: this.#untaken(this.#takenByTurns),
      model: this.#maybe(0.4, this.#models)?.model,
      context_tokens: this.random.between(0, 400_000),
      context_window: this.#maybe(0.9, WINDOWS),
    };
  }

  startup() {
    const context_window = this.#maybe(0.85, [200_000, 200_000, 200_000, 210_000, 1_000_000]);
    const longAgo = this.#maybe(0.1, [this.from - 40 * DAY]);
    return {
      ...this.#place(0.3),
      type: "startup",
      id: this.random.id("startup"),
      ts: this.#untaken(this.#takenByStartups, longAgo),
      model: this.#maybe(0.4, this.#models)?.model,
      context_window,
      max_output_tokens: this.#maybe(context_window ? 0.4 : 1, CAPS),
      compact_at: this.#maybe(0.3, [150_000, 850_000]),
    };
  }

  /** The same record again, as it was or with everything but its identity changed. */
  resend(record) {
    const { type, service, id, ts } = record;
    const isSame = type === "context" || this.random.chance(0.4);
    const other = isSame ? record : { ...(type ? this.startup() : this.turn()), service, id, ts };
    // A refund replaces its turn only if it has both counts. Otherwise it adds to it, even to one later in its batch.
    const adds = record.billing === "refunded" && (record.input_tokens == null || record.output_tokens == null);
    const again = adds && other.billing === "refunded" ? record : other;
    if (again.billing !== "refunded") return again;
    return { ...again, input_tokens: again.input_tokens ?? 100_000, output_tokens: again.output_tokens ?? 50_000 };
  }

  prices() {
    const rate = () => this.random.between(1, 2000) / 100;
    const dates = ["1970-01-01", ...[2, 5].map((days) => new Date(this.from + days * DAY).toISOString().slice(0, 10))];
    return MODELS.filter(({ provider }) => provider !== "my-gateway")
      .flatMap(({ model }) => dates.filter(() => this.random.chance(0.15)).map((from) => ({ model, from })))
      .map((key) => {
        const [cache_read, cache_write] = [this.#maybe(0.5, [rate()]) ?? null, this.#maybe(0.5, [rate()]) ?? null];
        const some = (names, make) =>
          Object.fromEntries(names.filter(() => this.random.chance(0.4)).map((name) => [name, make()]));
        return {
          ...key,
          input: rate(),
          output: rate(),
          cache_read,
          cache_write,
          cache_write_1h: this.#maybe(0.5, [rate()]) ?? null,
          tiers: some(["batch", "flex", "priority"], () => ({ input: rate(), output: rate() })),
          extra_usage: some(["web_searches", "code_interpreter_calls", "output_image_tokens"], rate),
        };
      });
  }

  #valueOf(field: string): string {
    const [turn] = naiveStore([this.turn()]).turns;
    return fieldOf(turn, field) ?? "";
  }

  question(): URLSearchParams {
    const { random } = this;
    const edges = [this.time(), this.time()].sort((a, b) => a - b);
    const from = random.chance(0.5) ? edges[0] : this.from - HOUR;
    const to = random.chance(0.5) ? edges[1] : this.from + LENGTH + DAY;
    const someFields = (most) => new Set(Array.from({ length: random.between(1, most) }, () => random.pick(FIELDS)));
    const query = new URLSearchParams({ from, to, tz: random.pick(ZONES), group_by: [...someFields(2)].join() });
    if (random.chance(0.3)) query.set("limit", random.between(1, 3));
    const intervals = to - from < DAY ? ["1m", "7m", "15m", "1h"] : ["90m", "3h", "6h", "1d", "1d", "2d", "1w"];
    if (random.chance(0.7)) query.set("interval", random.pick(intervals));
    for (const field of random.chance(0.5) ? someFields(2) : []) {
      for (let left = random.between(1, 2); left > 0; left--) query.append(field, this.#valueOf(field));
    }
    return query;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    return items
      .map((item) => ({ item, order: this.random.fraction() }))
      .sort((a, b) => a.order - b.order)
      .map(({ item }) => item);
  }
}
