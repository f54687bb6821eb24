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
  /** A proxy stands in front, so its word on the client's address is taken. */
  behindProxy: boolean;
  clickhouseUrl: string | undefined;
  clickhouseCluster: string | undefined;
  databaseUrl: string | undefined;
  oidc: Oidc | undefined;
}

export interface Oidc {
  issuer: string;
  clientId: string;
  clientSecret: string;
  /** People with a verified address at one of these may join as viewers, uninvited. */
  domains: string[];
}

const key = z.string().regex(/^[\x21-\x7e]{16,}$/, "expected at least 16 ASCII characters and no spaces");
const port = "expected a port from 1 to 65535";

function address(protocol: RegExp, example: string): z.ZodURL {
  return z.url({ protocol, abort: true, error: `expected an address such as ${example}` });
}

const ENVIRONMENT = z.object({
  PORT: z.coerce.number(port).int(port).min(1, port).max(65_535, port).default(3000),
  TURNLOG_HOST: z.string().default("127.0.0.1"),
  TURNLOG_DATA_DIR: z.string().default("data"),
  TURNLOG_ADMIN_KEY: key.optional(),
  TURNLOG_INGEST_KEY: key.optional(),
  TURNLOG_PUBLIC_URL: address(/^https?$/, "https://turnlog.example.com")
    .refine((url) => new URL(url).pathname === "/", "expected an address with no path")
    .optional(),
  TURNLOG_CLICKHOUSE_URL: address(/^https?$/, "http://user:password@clickhouse:8123/turnlog").optional(),
  TURNLOG_CLICKHOUSE_CLUSTER: z.string().regex(/^\w+$/, "expected letters, digits and _").optional(),
  TURNLOG_DATABASE_URL: address(/^postgres(ql)?$/, "postgresql://user:password@postgres/turnlog").optional(),
  TURNLOG_OIDC_ISSUER: address(/^https?$/, "https://accounts.example.com").optional(),
  TURNLOG_OIDC_CLIENT_ID: z.string().optional(),
  TURNLOG_OIDC_CLIENT_SECRET: z.string().optional(),
  TURNLOG_OIDC_DOMAINS: z.string().default(""),
});

/** The address at which this machine reaches the server. */
export function localUrl({ host, port }: Pick<Config, "host" | "port">): string {
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}`;
}

type Environment = z.output<typeof ENVIRONMENT>;

function needed(environment: Environment, name: keyof Environment, reason: string): string {
  if (!environment[name]) throw new Error(`${name}: is needed ${reason}`);
  return String(environment[name]);
}

function oidcOf(environment: Environment): Oidc | undefined {
  if (!environment.TURNLOG_OIDC_ISSUER && !environment.TURNLOG_OIDC_CLIENT_ID) return undefined;
  return {
    issuer: needed(environment, "TURNLOG_OIDC_ISSUER", "for OIDC").replace(/\/$/, ""),
    clientId: needed(environment, "TURNLOG_OIDC_CLIENT_ID", "for OIDC"),
    clientSecret: needed(environment, "TURNLOG_OIDC_CLIENT_SECRET", "for OIDC"),
    domains: environment.TURNLOG_OIDC_DOMAINS.toLowerCase().match(/[^\s,@]+/g) ?? [],
  };
}

export function readConfig(variables: Record<string, string | undefined>, root: string): Config {
  const { data: environment, error } = ENVIRONMENT.safeParse(
    Object.fromEntries(Object.entries(variables).filter(([, value]) => value)),
  );
  if (error) throw new Error(error.issues.map(({ path, message }) => `${path.join()}: ${message}`)[0]);
  const { PORT: port, TURNLOG_HOST: host, TURNLOG_ADMIN_KEY: adminKey, TURNLOG_INGEST_KEY: ingestKey } = environment;
  const { TURNLOG_CLICKHOUSE_URL: clickhouseUrl, TURNLOG_DATABASE_URL: databaseUrl } = environment;
  if (adminKey && adminKey === ingestKey) throw new Error("TURNLOG_INGEST_KEY: must differ from TURNLOG_ADMIN_KEY");
  if (clickhouseUrl || databaseUrl) needed(environment, "TURNLOG_ADMIN_KEY", "when a store is external");
  if (environment.TURNLOG_CLICKHOUSE_CLUSTER) needed(environment, "TURNLOG_CLICKHOUSE_URL", "for a cluster");
  const publicUrl = new URL(environment.TURNLOG_PUBLIC_URL ?? localUrl({ host, port })).origin;
  return {
    root,
    host,
    port,
    dataDir: resolve(environment.TURNLOG_DATA_DIR),
    adminKey,
    ingestKey,
    publicUrl,
    // Turnlog itself speaks only plain HTTP.
    behindProxy: publicUrl.startsWith("https:"),
    clickhouseUrl,
    clickhouseCluster: environment.TURNLOG_CLICKHOUSE_CLUSTER,
    databaseUrl,
    oidc: oidcOf(environment),
  };
}
