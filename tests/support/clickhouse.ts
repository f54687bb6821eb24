import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "./server";

export const CLUSTER = "turnlog";
const CLICKHOUSE_PASSWORD = "click/house secret";

const KEEP_LISTENING = `SYSTEM START LISTEN HTTP; SYSTEM START LISTEN TCP;
  SELECT sleep(3) FROM system.numbers SETTINGS max_block_size = 1 FORMAT Null`;

const DOCUMENTED_GRANTS = readFileSync(join(import.meta.dirname, "../../docs/scaling.md"), "utf8").match(
  /GRANT .*(?= TO turnlog;)/g,
);

function configOf(tcpPorts: readonly number[]) {
  const login = { user: "turnlog", password: CLICKHOUSE_PASSWORD };
  const servers = tcpPorts.map((port) => ({ host: "127.0.0.1", port, ...login }));
  const anyone = { networks: { ip: "127.0.0.1" }, quota: "default" };
  return {
    users_config: "config.xml",
    // If it crashes, the tests' output says why.
    logger: { console: 1 },
    // A server's own settings, like its time zone below, must not change a figure.
    profiles: { default: { max_threads: 2 }, lenient: { skip_unavailable_shards: 1, join_use_nulls: 1, limit: 3 } },
    users: {
      default: { password: "", profile: "default", ...anyone },
      turnlog: { password: CLICKHOUSE_PASSWORD, profile: "lenient", ...anyone },
      documented: {
        password: CLICKHOUSE_PASSWORD,
        profile: "lenient",
        grants: { query: DOCUMENTED_GRANTS },
        ...anyone,
      },
    },
    access_control_improvements: { table_engines_require_grant: true, select_from_system_db_requires_grant: true },
    quotas: { default: {} },
    query_log: { database: "system", table: "query_log" },
    mark_cache_size: 2 ** 26,
    remote_servers: {
      [CLUSTER]: { shard: servers.map((replica) => ({ replica })) },
      reversed: { shard: servers.toReversed().map((replica) => ({ replica })) },
      shrunk: { shard: { replica: servers[0] } },
      mirrored: { shard: { replica: servers } },
    },
  };
}

function xmlOf(tag: string, value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => xmlOf(tag, item)).join("");
  const children = typeof value === "object" && Object.entries(value as object).map((child) => xmlOf(...child));
  return `<${tag}>${children ? children.join("") : value}</${tag}>`;
}

/** A real ClickHouse on loopback, in a process of its own. */
export class ClickHouseNode {
  readonly #folder = mkdtempSync(join(tmpdir(), "turnlog-clickhouse-"));
  #child: ChildProcess | undefined;

  private constructor(
    readonly httpPort: number,
    private readonly tcpPort: number,
    private readonly tcpPorts: readonly number[],
  ) {}

  /** Two shards that know each other as `CLUSTER`. */
  static async startPair(): Promise<[ClickHouseNode, ClickHouseNode]> {
    const [httpA, httpB, tcpA, tcpB] = await Promise.all([freePort(), freePort(), freePort(), freePort()]);
    const pair = [
      new ClickHouseNode(httpA, tcpA, [tcpA, tcpB]),
      new ClickHouseNode(httpB, tcpB, [tcpA, tcpB]),
    ] as const;
    await Promise.all(pair.map((node) => node.start()));
    return [...pair];
  }

  get url(): string {
    return `http://turnlog:${encodeURIComponent(CLICKHOUSE_PASSWORD)}@127.0.0.1:${this.httpPort}`;
  }

  /** `shards` are those that its configuration lists, in order. */
  async start({ shards = [0, 1] } = {}): Promise<void> {
    const config = join(this.#folder, "config.xml");
    mkdirSync(this.#folder, { recursive: true });
    writeFileSync(config, xmlOf("clickhouse", configOf(shards.flatMap((index) => this.tcpPorts[index] ?? []))));
    const options = {
      "config-file": config,
      path: join(this.#folder, "data"),
      "log-level": "fatal",
      listen_host: "127.0.0.1",
      http_port: this.httpPort,
      tcp_port: this.tcpPort,
      query: KEEP_LISTENING,
    };
    const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
    const listener = join(import.meta.dirname, "clickhouse-listener.mjs");
    // Unlike the server, the command line aborts when a peer resets a connection, unless it is interactive on a terminal.
    const terminal = openSync("/dev/ptmx", constants.O_RDWR | constants.O_NOCTTY);
    const child = spawn(process.execPath, [listener, "--interactive", ...flags], {
      stdio: [terminal, "ignore", "inherit", "pipe"],
      env: { ...process.env, TZ: "Asia/Kathmandu" },
    });
    closeSync(terminal);
    this.#child = child;
    const answers = () => this.sql(`SELECT getServerPort('tcp_port')`).then(Boolean, () => false);
    while (!(await answers())) {
      if (child.exitCode !== null || child.signalCode !== null) throw new Error("ClickHouse did not start");
      await sleep(50);
    }
  }

  /** As an operator would, outside Turnlog. */
  async sql(statement: string): Promise<string> {
    const response = await fetch(`http://127.0.0.1:${this.httpPort}`, { method: "POST", body: statement });
    const text = await response.text();
    if (!response.ok) throw new Error(text);
    return text.trim();
  }

  get pid(): number {
    return Number(this.#child?.pid);
  }

  /** Ends it as a crash would. */
  async kill(): Promise<void> {
    const child = this.#child;
    if (child?.kill("SIGKILL")) await once(child, "exit");
  }

  /** Kills it and removes its data. */
  async close(): Promise<void> {
    await this.kill();
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
