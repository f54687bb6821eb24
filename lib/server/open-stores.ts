import { join } from "node:path";
import { messageOf, rootCause } from "@/lib/failure";
import { openSqliteSettings, type Settings } from "@/lib/settings/settings";
import { damagedFolder } from "@/lib/store/damage";
import type { Engine } from "@/lib/store/engine";
import { withJournal } from "@/lib/store/journal";
import { ONLY_REPLICA } from "@/lib/store/locks";
import { openStore, type Store, TABLES_LOCK } from "@/lib/store/store";
import { isUntrustedCertificate, NAME_THE_AUTHORITY } from "@/lib/text/certificates";
import type { Config } from "./config";
import { lockFolder } from "./folder-lock";
import { replicaLocks } from "./replica-locks";
import { settingsFile } from "./settings-bytes";

const FOR_UNTRUSTED = {
  PostgreSQL: "Add sslrootcert=FILE, with its authority's certificate, to TURNLOG_DATABASE_URL",
  ClickHouse: NAME_THE_AUTHORITY,
};

class Refusal extends Error {}

/** One line that names the server, and never the whole address, which holds a password. */
function refusalOf(product: keyof typeof FOR_UNTRUSTED, address: string | undefined): (error: unknown) => never {
  return (error) => {
    if (!address || error instanceof Refusal) throw error;
    const cause = rootCause(error);
    const reason = messageOf(cause).replace(/\s+/g, " ").trim().slice(0, 300);
    const advice = isUntrustedCertificate(cause) ? `. ${FOR_UNTRUSTED[product]}.` : "";
    throw new Refusal(`Cannot use ${product} at ${new URL(address).host}: ${reason}${advice}`);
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
  const store = await locks
    .hold(TABLES_LOCK, () => openRecords().catch(refusalOf("ClickHouse", config.clickhouseUrl)))
    // The lock is PostgreSQL's.
    .catch(refusalOf("PostgreSQL", isReplica));
  return { store, settings };
}
