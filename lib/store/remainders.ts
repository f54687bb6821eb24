import {
  openRemainders,
  type Remainder,
  type Replies,
  readRemainder,
  settleSession,
  TOTALS_PREFIX,
} from "@/lib/records/remainders";
import { endMarks, startMarks } from "@/lib/records/run-chains";
import { RESUMABLE_FOR, type SessionLine } from "@/lib/records/run-totals";
import { REMAINDER } from "@/lib/records/spans/agent-totals";
import type { Turn } from "@/lib/records/types";
import { NO_END } from "@/lib/time/units";
import type { Engine } from "./engine";
import { GroupCommit } from "./group-commit";
import { ofSameService } from "./look-up";
import { storedTurns } from "./related-turns";
import { during, EPOCH_MS, manyTexts, type Sql, sql } from "./sql";
import type { Store } from "./store";
import { unavailable } from "./table-writer";

const MOST_WAITING_LINES = 100_000;

type InSession = Pick<Turn, "service" | "session">;

const sessionKey = ({ service, session }: InSession): string => `${service}\0${session}`.toWellFormed();
const rowName = ({ service, id }: Turn): string => `${service}\0${id}`;

function inSessions(turns: readonly Turn[]): Sql {
  return sql`${ofSameService(turns)} AND session IN ${manyTexts(new Set(turns.map(({ session = "" }) => session)))}`;
}

function recent(turns: readonly Turn[]): Sql {
  return during({ from: turns.reduce((first, { ts }) => Math.min(first, ts), NO_END) - RESUMABLE_FOR, to: NO_END });
}

async function loadRemainders(engine: Engine, prewhere: Sql, where: Sql = sql`1`): Promise<Remainder[]> {
  const rows = await storedTurns(
    engine,
    sql`purpose = ${REMAINDER} AND ${prewhere}`,
    sql`startsWith(pieces, ${TOTALS_PREFIX}) AND ${where}`,
  );
  return rows.map(readRemainder);
}

/** The remainders of any session whose totals begin or end where these do: forks and their parents. */
function loadLinked(engine: Engine, remainders: readonly Remainder[]): Promise<Remainder[]> {
  const rows = remainders.map(({ row }) => row);
  const marks = new Set(remainders.flatMap(({ run }) => [...startMarks(run), ...endMarks(run)]));
  const hasMark = sql`arrayExists(mark -> mark IN ${manyTexts(marks)}, splitByChar('"', pieces))`;
  return loadRemainders(engine, ofSameService(rows), sql`${recent(rows)} AND ${hasMark}`);
}

async function sumReplies(engine: Engine, turns: readonly Turn[]): Promise<(Replies & InSession)[]> {
  const total = (amount: Sql): Sql => sql`toFloat64(sum(ifNull(${amount}, 0)))`;
  const { data } = await engine.query<Replies & InSession>(sql`
    SELECT service, session, model, toBool(route != 'subagent') AS isMain, max(at) AS last,
      min(prompt) AS smallestPrompt, argMax(service_tier, at) AS tier,
      ${total(sql`input_tokens - ifNull(cache_read_tokens, 0) - ifNull(cache_write_tokens, 0)`)} AS fresh,
      ${total(sql`cache_read_tokens`)} AS read, ${total(sql`cache_write_tokens`)} AS write,
      ${total(sql`cache_write_1h_tokens`)} AS write1h, ${total(sql`output_tokens`)} AS output,
      ${total(sql`reasoning_tokens`)} AS reasoning, ${total(sql`extra_usage['web_searches']`)} AS searches
    FROM (
      SELECT *, ${EPOCH_MS} AS at, coalesce(context_tokens, input_tokens, 0) AS prompt FROM turns
      PREWHERE ${inSessions(turns)} ORDER BY revision DESC LIMIT 1 BY ts, service, id)
    WHERE type = 'turn' AND purpose != ${REMAINDER} GROUP BY service, session, model, isMain`);
  return data;
}

function differs(row: Turn, stored: Turn | undefined): boolean {
  const text = (turn: Turn): string => JSON.stringify(turn, [...Object.keys(turn).sort(), "web_searches"]);
  return stored === undefined || text(row) !== text(stored);
}

/** Rewrites the remainders of the sessions that `turns` are in. Gives those of forks that `arrived` is the parent of. */
async function settle(
  { engine, turns: table }: Store,
  turns: readonly Turn[],
  arrived: readonly Remainder[],
): Promise<Turn[]> {
  const stored = await loadRemainders(engine, inSessions(turns)).catch(unavailable);
  // Of a run that came before, the stored row stands.
  const remainders = [...new Map([...arrived, ...stored].map((each) => [rowName(each.row), each])).values()];
  const [linked, replies] = await Promise.all([loadLinked(engine, remainders), sumReplies(engine, turns)]).catch(
    unavailable,
  );
  const runsByEnd = new Map(
    [...linked, ...remainders].flatMap(({ row, run }) =>
      endMarks(run).map((mark) => [`${row.service}\0${mark}`, run] as const),
    ),
  );
  const repliesBySession = Map.groupBy(replies, sessionKey);
  const before = new Map(stored.map(({ row }) => [rowName(row), row]));
  const rows = [...Map.groupBy(remainders, ({ row }) => sessionKey(row))].flatMap(([key, each]) =>
    settleSession(each, repliesBySession.get(key) ?? [], (mark) => runsByEnd.get(`${each[0]?.row.service}\0${mark}`)),
  );
  await table.write(rows.filter((row) => differs(row, before.get(rowName(row)))));
  const ends = new Set(arrived.flatMap(({ run }) => endMarks(run)));
  return linked.filter(({ run }) => startMarks(run).some((mark) => ends.has(mark))).map(({ row }) => row);
}

async function settleLines(store: Store, lines: readonly SessionLine[]): Promise<void> {
  const arrived = lines.flatMap(({ turn, run }) => (run ? openRemainders(turn, run) : []));
  const replies = lines.flatMap(({ turn, run }) => (run || turn.session === undefined ? [] : turn));
  // Most sessions are only transcripts, and cost this one look-up.
  const touched =
    replies.length > 0
      ? await loadRemainders(store.engine, inSessions(replies), recent(replies)).catch(unavailable)
      : [];
  const turns = [...arrived, ...touched].map(({ row }) => row);
  const forks = turns.length > 0 ? await settle(store, turns, arrived) : [];
  if (forks.length > 0) await settle(store, forks, []);
}

/** Keeps each session's remainders equal to its totals less its stored replies. It is given lines once they are stored. */
export function remainderWriter(store: Store): GroupCommit<SessionLine> {
  return new GroupCommit(
    (lines) => store.locks.hold("remainders", () => settleLines(store, lines)),
    MOST_WAITING_LINES,
  );
}
