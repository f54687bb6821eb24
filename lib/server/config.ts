import { resolve } from "node:path";
import { z } from "zod";

export interface Config {
  /** Where Turnlog itself is installed. */
  root: string;
  host: string;
  port: number;
  dataDir: string;
  adminKey: string | undefined;
  ingestKey: string | undefined;
  /** The base of links, with no final slash. */
  publicUrl: string;
}

const key = z.string().regex(/^[\x21-\x7e]{16,}$/, "expected at least 16 ASCII characters and no spaces");
const port = "expected a port from 1 to 65535";
// Ignoring these would quietly put the data somewhere other than where it was meant to go.
const external = z.never("external stores are not supported; leave it unset");

const ENVIRONMENT = z.object({
  PORT: z.coerce.number(port).int(port).min(1, port).max(65_535, port).default(3000),
  TURNLOG_HOST: z.string().default("127.0.0.1"),
  TURNLOG_DATA_DIR: z.string().default("data"),
  TURNLOG_ADMIN_KEY: key.optional(),
  TURNLOG_INGEST_KEY: key.optional(),
  TURNLOG_PUBLIC_URL: z
    .url({ protocol: /^https?$/, abort: true, error: "expected an address such as https://turnlog.example.com" })
    .refine((url) => new URL(url).pathname === "/", "expected an address with no path")
    .optional(),
  TURNLOG_CLICKHOUSE_URL: external.optional(),
  TURNLOG_DATABASE_URL: external.optional(),
});

/** The address at which this machine reaches the server. */
export function localUrl({ host, port }: Pick<Config, "host" | "port">): string {
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}`;
}

export function readConfig(environment: Record<string, string | undefined>, root: string): Config {
  const checked = ENVIRONMENT.safeParse(Object.fromEntries(Object.entries(environment).filter(([, value]) => value)));
  if (!checked.success)
    throw new Error(checked.error.issues.map(({ path, message }) => `${path.join()}: ${message}`)[0]);
  const { PORT: port, TURNLOG_HOST: host, TURNLOG_ADMIN_KEY: adminKey, TURNLOG_INGEST_KEY: ingestKey } = checked.data;
  if (adminKey && adminKey === ingestKey) throw new Error("TURNLOG_INGEST_KEY: must differ from TURNLOG_ADMIN_KEY");
  const publicUrl = new URL(checked.data.TURNLOG_PUBLIC_URL ?? localUrl({ host, port })).origin;
  return { root, host, port, dataDir: resolve(checked.data.TURNLOG_DATA_DIR), adminKey, ingestKey, publicUrl };
}
