import { DAY, type Span } from "@/lib/time/units";
import { nextMicrosecond } from "../clock";
import { rawColumnsOf } from "../rollups/rollup";
import { PIECES_TABLE, tableOf } from "../rollups/tables";
import type { Snapshot } from "../snapshot";
import type { SpanNode } from "../span-tree";
import { columns, identifier, joined, sql } from "../sql";
import { FATES } from "./fates-rollup";
import { fatesFromTurns, faultyRequests, lookBack, within } from "./from-turns";
import { currentPiece, fingerprintRead, horizonAt, isOvertaken } from "./pieces";

/** Requests have no bearing on one another, so an outage is worked out in shares that each fit in memory. */
const FAULTS_PER_INSERT = 100_000;

/** The days that need a new piece of `FATES`, each with the fingerprint of the turns that it would rest on. */
export function staleFateDays(snapshot: Snapshot, now: number): SpanNode[] {
  return snapshot.days.flatMap((day) => {
    if (day.from > now) return [];
    const [piece, horizon] = [currentPiece(snapshot, day), horizonAt(day, now)];
    if (piece && !isOvertaken(snapshot, piece, horizon)) return [];
    return [{ ...day, fingerprint: fingerprintRead(snapshot, day, horizon, false) }];
  });
}

/** Builds days that follow one another. As with any piece, the fingerprints are older than the rows that are read. */
export async function buildFates(snapshot: Snapshot, days: readonly Span[]): Promise<void> {
  const [first, last] = [days[0], days.at(-1)];
  if (!first || !last) return;
  const { engine } = snapshot;
  const build = nextMicrosecond();
  const bounds = { from: first.from, until: horizonAt(last, build / 1000), filters: {} };
  const search = { ...bounds, requests: faultyRequests(snapshot, bounds) };
  // A day's fingerprint covers only the two before it, so each day must know whether an id of its own goes back further.
  const looks = [];
  for (const day of days) {
    const answer = await engine.query<{ since: number }>(
      lookBack({ ...search, from: day.from, until: horizonAt(day, build / 1000) }),
      "background",
    );
    looks.push({ day, since: answer.data[0]?.since ?? 0 });
  }
  const since = Math.min(...looks.map((look) => look.since));

  const names = Object.keys(rawColumnsOf(FATES));
  const table = tableOf(FATES);
  const wanted = within({ from: first.from, to: last.to });
  const faults = await engine.query<{ rows: number }>(
    sql`SELECT count() AS rows FROM (${search.requests})`,
    "background",
  );
  const shares = Math.ceil((faults.data[0]?.rows ?? 0) / FAULTS_PER_INSERT);
  for (let share = 0; share < shares; share++) {
    const requests = sql`SELECT request FROM (${search.requests}) WHERE request % ${shares} = ${share}`;
    await engine.run(sql`
      INSERT INTO ${identifier(table)} (span, at, build, ${columns(names)})
      SELECT ${DAY}, time - time % ${DAY}, ${build}, ${columns(names)}
      FROM (${fatesFromTurns({ ...search, requests }, wanted, names, sql`${since}`)}) ORDER BY time`);
  }
  const pieces = looks.map(({ day, since }) => {
    const fingerprint = fingerprintRead(snapshot, day, horizonAt(day, build / 1000), since === 0);
    return sql`(${DAY}, ${day.from}, ${build}, ${fingerprint}, ${[table]})`;
  });
  await engine.run(sql`INSERT INTO ${identifier(PIECES_TABLE)} SELECT * FROM values(${joined(pieces)})`);
}
