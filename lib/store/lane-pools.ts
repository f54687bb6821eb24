import { randomUUID } from "node:crypto";
import { LANE_SESSIONS, type Lane, type Scope } from "./lanes";
import { SessionPool } from "./session-pool";
import { type Sql, sql, textOf } from "./sql";

export type LanePools<Session> = Record<Lane, SessionPool<Session>>;

/** `factor` is for an engine with cores of its own. */
export function openLanePools<Session>(open: () => Session, factor = 1): LanePools<Session> {
  const pools = Object.entries(LANE_SESSIONS).map(([lane, sessions]) => [
    lane,
    new SessionPool(Array.from({ length: factor * sessions }, open)),
  ]);
  return Object.fromEntries(pools);
}

/** Runs a statement in its lane. If the scope's signal aborts, it leaves the queue, or is killed where it runs. */
export function runInLane<Session, Result>(
  pools: LanePools<Session>,
  { lane, signal }: Scope,
  statement: Sql,
  send: (session: Session, text: string) => Promise<Result>,
): Promise<Result> {
  if (!signal) return pools[lane].use((session) => send(session, textOf(statement)));
  // No driver can interrupt a statement, but another session can, by the comment that it begins with.
  const label = `/* ${randomUUID()} */`;
  const kill = (): void => {
    const killing = sql`KILL QUERY WHERE startsWith(query, ${label}) ASYNC`;
    runInLane(pools, { lane: "health" }, killing, send).catch(() => undefined);
  };
  return pools[lane].use(async (session) => {
    signal.addEventListener("abort", kill);
    try {
      signal.throwIfAborted();
      return await send(session, `${label} ${textOf(statement)}`);
    } catch (error) {
      if (!signal.aborted) throw error;
      // An embedded session holds on to what a killed statement used until its next one.
      await send(session, "SELECT 1");
      throw signal.reason;
    } finally {
      signal.removeEventListener("abort", kill);
    }
  }, signal);
}
