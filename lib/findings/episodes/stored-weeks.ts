import type { Settings } from "@/lib/settings/settings";
import type { Evaluation } from "../evaluation/evaluate";

export interface StoredWeek extends Evaluation {
  start: number;
  /** Fingerprints of the records and settings that it was found from, the episodes carried into it, and the budgets. */
  inputs: string;
  evaluatedAt: number;
}

/** What was found in each week. Another replica may write too, so every read asks which weeks have changed. */
export class StoredWeeks {
  #known = new Map<number, StoredWeek>();

  constructor(private readonly settings: Settings) {}

  /** Oldest first. A week that has not changed is the very same object as before. */
  async read(): Promise<StoredWeek[]> {
    const { evaluatedWeek } = this.settings;
    const listed = await evaluatedWeek.findMany({ omit: { episodes: true, runs: true }, orderBy: { start: "asc" } });
    const weeks = new Map<number, StoredWeek>();
    for (const { start, inputs, evaluatedAt } of listed) {
      const known = this.#known.get(start.getTime());
      const isSame = known?.inputs === inputs && known.evaluatedAt === evaluatedAt.getTime();
      const week = isSame ? known : await this.#load(start);
      if (week) weeks.set(week.start, week);
    }
    this.#known = weeks;
    return [...weeks.values()];
  }

  async #load(start: Date): Promise<StoredWeek | undefined> {
    const row = await this.settings.evaluatedWeek.findUnique({ where: { start } });
    if (!row) return undefined;
    const found = { episodes: JSON.parse(row.episodes), runs: JSON.parse(row.runs) };
    return { ...found, start: start.getTime(), inputs: row.inputs, evaluatedAt: row.evaluatedAt.getTime() };
  }

  /** One row holds a whole week, so a crash leaves either its old episodes or its new ones. */
  async save(week: StoredWeek): Promise<void> {
    const start = new Date(week.start);
    const { evaluatedWeek } = this.settings;
    const { inputs } = week;
    const run = { evaluatedAt: new Date(week.evaluatedAt), runs: JSON.stringify(week.runs) };
    const isSame = this.#known.get(week.start)?.episodes === week.episodes;
    if (!isSame || (await evaluatedWeek.updateMany({ where: { start, inputs }, data: run })).count === 0) {
      const row = { ...run, inputs, episodes: JSON.stringify(week.episodes) };
      await evaluatedWeek.upsert({ where: { start }, create: { start, ...row }, update: row, select: { start: true } });
    }
    this.#known.set(week.start, week);
  }

  async remove(starts: readonly number[]): Promise<void> {
    if (starts.length === 0) return;
    await this.settings.evaluatedWeek.deleteMany({ where: { start: { in: starts.map((start) => new Date(start)) } } });
  }
}
