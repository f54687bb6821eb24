import { join } from "node:path";
import { messageOf } from "@/lib/failure";
import { openSqliteSettings, type Settings } from "@/lib/settings/settings";
import { damagedFolder } from "@/lib/store/damage";
import type { Engine } from "@/lib/store/engine";
import { withJournal } from "@/lib/store/journal";
import { ONLY_REPLICA } from "@/lib/store/locks";
import { openStore, type Store, TABLES_LOCK } from "@/lib/store/store";
import type { Config } from "./config";
import { lockFolder } from "./folder-lock";
import { replicaLocks } from "./replica-locks";
import { settingsFile } from "./settings-bytes";

/** The deepest cause, which is the one that says what to fix. A name with several addresses fails once for each. */
function reasonOf(error: unknown): string {
  const cause = error instanceof AggregateError ? error.errors[0] : error instanceof Error && error.cause;
  return cause ? reasonOf(cause) : messageOf(error).replace(/\s+/g, " ").trim().slice(0, 300);
}

/** One line that names the server, and never the whole address, which holds a password. */
function refusalOf(product: string, address: string | undefined): (error: unknown) => never {
  return (error) => {
    throw address ? new Error(`Cannot use ${product} at ${new URL(address).host}: ${reasonOf(error)}`) : error;
  };
}

// Each driver is loaded only where it is used: the embedded engine alone takes 250 MB.

async function openSettings(config: Config): Promise<Settings> {
  const { databaseUrl, root } = config;
  const migrations = join(root, "prisma", "migrations");
  if (!databaseUrl) return openSqliteSettings(settingsFile(config), migrations);
  return (await import("@/lib/settings/postgres")).openPostgresSettings(databaseUrl, migrations);
}

async function openEngine({ clickhouseUrl, clickhouseCluster, dataDir }: Config): Promise<Engine> {
  if (!clickhouseUrl) {
    const { openEmbeddedEngine } = await import("@/lib/store/embedded-engine");
    return withJournal(openEmbeddedEngine(join(dataDir, "records")), join(dataDir, "journal"), damagedFolder(dataDir));
  }
  return (await import("@/lib/store/servers/server-engine")).openServerEngine(clickhouseUrl, clickhouseCluster);
}

/** Opens and migrates both stores. */
export async function openStores(config: Config): Promise<{ store: Store; settings: Settings }> {
  const isReplica = config.clickhouseUrl && config.databaseUrl;
  if (!isReplica) await lockFolder(config.dataDir);
  const settings = await openSettings(config).catch(refusalOf("PostgreSQL", config.databaseUrl));
  const locks = isReplica ? replicaLocks(settings) : ONLY_REPLICA;
  const openRecords = async (): Promise<Store> => openStore(await openEngine(config), locks);
  const store = await locks.hold(TABLES_LOCK, openRecords).catch(refusalOf("ClickHouse", config.clickhouseUrl));
  return { store, settings };
}
