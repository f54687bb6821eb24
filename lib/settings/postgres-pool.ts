import { PrismaPg } from "@prisma/adapter-pg";
import { SECOND } from "@/lib/time/units";

/** For a connection, and for the answer to each statement. Only the client can enforce it on a server that hangs. */
const LONGEST_WAIT = 10 * SECOND;

/** With no `sslrootcert`, a certificate is always checked, where psql would take any. With one, as psql does. */
function withSslMode(address: string): string {
  const url = new URL(address);
  const options = url.searchParams;
  if (options.has("uselibpqcompat") || !/^(prefer|require|verify-ca)$/.test(options.get("sslmode") ?? ""))
    return address;
  options.set("sslmode", options.has("sslrootcert") ? "verify-ca" : "verify-full");
  options.set("uselibpqcompat", "true");
  return url.href;
}

/** Connections to PostgreSQL on which every wait has a limit. */
export class PostgresPool extends PrismaPg {
  constructor(url: string) {
    super({
      connectionString: withSslMode(url),
      application_name: "turnlog",
      connectionTimeoutMillis: LONGEST_WAIT,
      query_timeout: LONGEST_WAIT,
      keepAlive: true,
      // Each lock that is held takes one.
      max: 20,
    });
  }

  override async connect(): ReturnType<PrismaPg["connect"]> {
    const database = await super.connect();
    // After a ROLLBACK that timed out, the transaction would stay open, and later writes on it would never commit.
    database.underlyingDriver().on("release", (_, connection) => {
      if (connection.getTransactionStatus() !== "I") connection.end().catch(() => undefined);
    });
    return database;
  }
}
