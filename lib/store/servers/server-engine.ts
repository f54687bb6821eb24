import { isDeepStrictEqual } from "node:util";
import { Failure } from "@/lib/failure";
import type { Engine } from "../engine";
import { connect } from "./connection";
import { distributeTables } from "./distributed";
import { addressesOf, claimSeats, layoutOf, membersOf } from "./layout";

const DEFAULT_DATABASE = "turnlog";

/** The one database that every server has before Turnlog's own are made. */
const SYSTEM = "system";

async function openCluster(url: URL, database: string, cluster: string, entry: Engine): Promise<Engine> {
  const shardDatabase = `${database}_shard`;
  const members = await membersOf(entry, cluster);
  const addresses = await addressesOf(entry, url, cluster, members);
  const layout = layoutOf(members);

  const seats = addresses.map((address, index) => {
    return { server: connect(address, SYSTEM), host: address.host, place: `shard ${index + 1} of ${layout}` };
  });
  await claimSeats(seats, database, shardDatabase).finally(() => closeAll(seats.map(({ server }) => server)));

  const whole = connect(url, database, [url, ...addresses]);
  const shards = addresses.map((address) => connect(address, shardDatabase));
  const servers = addresses.map((address) => connect(address, database));

  // A server takes up a changed cluster without a restart.
  async function confirmLayout(): Promise<void> {
    if (isDeepStrictEqual(await membersOf(whole, cluster), members)) return;
    throw new Failure(503, `The shards of the ClickHouse cluster ${cluster} have changed since Turnlog started.`);
  }

  return {
    ...whole,
    insert: (...block) => confirmLayout().then(() => whole.insert(...block)),
    close: () => closeAll([whole, ...shards, ...servers]),
    cluster: {
      shards,
      confirmLayout,
      async distributeTables() {
        await Promise.all(servers.map((server) => distributeTables(server, cluster, shardDatabase)));
      },
    },
  };
}

async function closeAll(engines: readonly Engine[]): Promise<void> {
  await Promise.all(engines.map((engine) => engine.close()));
}

/** A ClickHouse server or, with `cluster`, the shards that it knows by that name. */
export async function openServerEngine(address: string, cluster: string | undefined): Promise<Engine> {
  const url = new URL(address);
  const database = url.pathname.replace(/^\/|\/$/g, "") || DEFAULT_DATABASE;
  if (!/^[a-z_]\w*$/i.test(database)) throw new Error("a database's name may have only letters, digits and _");
  const entry = connect(url, SYSTEM);
  try {
    if (cluster) return await openCluster(url, database, cluster, entry);
    await claimSeats([{ server: entry, host: url.host, place: "a single server" }], database, database);
    return connect(url, database);
  } finally {
    await entry.close();
  }
}
