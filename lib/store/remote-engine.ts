import type { Answer, Engine } from "./engine";
import { currentScope, type Lane } from "./lanes";
import { shardsOf } from "./shards";
import { sql, textOf } from "./sql";

/** A read on its way from another thread. Without `shard`, it is for the whole engine. */
export interface RemoteRead {
  statement: string;
  lane: Lane;
  shard?: number;
}

function refuse(): never {
  throw new Error("Another thread may only read");
}

/** The engine as another thread sees it. `shards` is undefined where it is no cluster. */
export function remoteEngine(ask: (read: RemoteRead) => Promise<Answer<unknown>>, shards?: number): Engine {
  const reader = (shard?: number): Engine => ({
    query: <Row>(statement: Parameters<Engine["query"]>[0]) =>
      ask({ statement: textOf(statement), lane: currentScope().lane, shard }) as Promise<Answer<Row>>,
    run: refuse,
    parquet: refuse,
    insert: refuse,
    close: refuse,
  });
  if (shards === undefined) return reader();
  // The thread that owns the engine confirms the layout with each snapshot of its own.
  const confirmLayout = async (): Promise<void> => undefined;
  const each = Array.from({ length: shards }, (_, shard) => reader(shard));
  return { ...reader(), cluster: { shards: each, confirmLayout, distributeTables: refuse } };
}

/** Answers such a read. Its statement was built by the `sql` template on the other side. */
export function answerRemoteRead(engine: Engine, { statement, lane, shard }: RemoteRead): Promise<Answer<unknown>> {
  const target = shard === undefined ? engine : (shardsOf(engine)[shard] ?? engine);
  return target.query(sql(Object.assign([statement], { raw: [statement] })), lane);
}
