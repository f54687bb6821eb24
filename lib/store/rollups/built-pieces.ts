import type { Span } from "@/lib/time/units";
import type { Engine } from "../engine";
import type { SpanNode } from "../span-tree";
import { identifier, sql } from "../sql";
import { ROLLUPS } from "./list";
import type { Rollup } from "./rollup";
import { PIECES_TABLE, tableOf } from "./tables";

export interface Build {
  build: number;
  fingerprint: number;
  /** Which of `ROLLUPS` it wrote: bit 0 stands for the first. */
  rollups: number;
}

/** The builds of one month, latest first, by the length of their span and then by its start. */
export type MonthOfBuilds = Map<number, Map<number, Build[]>>;

export async function loadBuilds(engine: Engine, months: string[]): Promise<Map<string, MonthOfBuilds>> {
  const { data } = await engine.query<Build & { month: string; at: number; span: number }>(sql`
    SELECT _partition_id AS month, at, span, build, fingerprint,
      arraySum((name, place) -> has(tables, name) * bitShiftLeft(toUInt32(1), place),
        ${ROLLUPS.map(tableOf)}, range(${ROLLUPS.length})) AS rollups
    FROM ${identifier(PIECES_TABLE)} WHERE _partition_id IN ${months} ORDER BY build DESC`);
  const byMonth = new Map<string, MonthOfBuilds>(months.map((month) => [month, new Map()]));
  for (const build of data) {
    const month = byMonth.get(build.month);
    const byStart = month?.get(build.span) ?? new Map<number, Build[]>();
    month?.set(build.span, byStart);
    if (!byStart.get(build.at)?.push(build)) byStart.set(build.at, [build]);
  }
  return byMonth;
}

function buildsFor(months: readonly MonthOfBuilds[], { from, to }: Span): Build[] {
  for (const month of months) {
    const builds = month.get(to - from)?.get(from);
    if (builds) return builds;
  }
  return [];
}

/** Whether every build that a read could have chosen `before` is on the list `now`. */
export function isStillListed(before: readonly MonthOfBuilds[], now: readonly MonthOfBuilds[]): boolean {
  for (const [length, byStart] of before.filter((month) => !now.includes(month)).flatMap((month) => [...month])) {
    for (const [from, builds] of byStart) {
      const listed = buildsFor(now, { from, to: from + length });
      let covered = 0;
      for (const { build, rollups } of builds) {
        if (rollups & ~covered && !listed.some((other) => other.build === build)) return false;
        covered |= rollups;
      }
    }
  }
  return true;
}

export function latestBuild(months: readonly MonthOfBuilds[], rollup: Rollup, span: Span): Build | undefined {
  const place = ROLLUPS.findIndex(({ name }) => name === rollup.name);
  return buildsFor(months, span).find(({ rollups }) => rollups & (1 << place));
}

/** The rollup's latest build of the node, if that summed exactly the rows that the node holds now. */
export function currentBuild(months: readonly MonthOfBuilds[], rollup: Rollup, node: SpanNode): number | undefined {
  const latest = latestBuild(months, rollup, node);
  return latest?.fingerprint === node.fingerprint ? latest.build : undefined;
}
