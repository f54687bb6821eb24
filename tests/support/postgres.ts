import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PrismaPg } from "@prisma/adapter-pg";
import { freePort } from "./server";

const POSTGRES_PASSWORD = "post/gres secret";

const DEBIAN_FOLDER = "/usr/lib/postgresql";

/** The input also ends when the tests die, so no server is left behind. */
const UNTIL_INPUT_ENDS = 'exec 3<&0; "$@" & server=$!; (read -r _ <&3; kill -QUIT $server) & wait $server';

/** Debian keeps the server's programs off the PATH. */
function program(name: string): string {
  const version = existsSync(DEBIAN_FOLDER) && readdirSync(DEBIAN_FOLDER).sort().at(-1);
  return version ? join(DEBIAN_FOLDER, version, "bin", name) : name;
}

/** PostgreSQL refuses to run as root. */
function owner(): { uid: number; gid: number } | undefined {
  const id = (flag: string) => Number(execFileSync("id", [flag, "postgres"]));
  return process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : undefined;
}

/** As an operator would, outside Turnlog. */
export async function postgresRows(url: string, statement: string) {
  const database = await new PrismaPg(url).connect();
  try {
    return (await database.underlyingDriver().query(statement)).rows;
  } finally {
    await database.dispose();
  }
}

/** A real PostgreSQL on loopback, in a process of its own. */
export class PostgresServer {
  readonly #folder = mkdtempSync(join(tmpdir(), "turnlog-postgres-"));
  readonly #options = { ...owner(), cwd: this.#folder };
  #child: ChildProcess | undefined;

  private constructor(readonly port: number) {}

  static async start(): Promise<PostgresServer> {
    const server = new PostgresServer(await freePort());
    const { uid, gid, cwd } = server.#options;
    if (uid && gid) chownSync(cwd, uid, gid);
    writeFileSync(join(cwd, "password"), POSTGRES_PASSWORD);
    const flags = "-D data -U turnlog --pwfile password --auth scram-sha-256 -E UTF8 --no-locale --no-sync";
    execFileSync(program("initdb"), flags.split(" "), server.#options);
    await server.resume();
    return server;
  }

  get url(): string {
    return `postgresql://turnlog:${encodeURIComponent(POSTGRES_PASSWORD)}@127.0.0.1:${this.port}`;
  }

  async resume(): Promise<void> {
    const settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "timezone=Asia/Kathmandu"];
    const flags = ["-D", "data", "-p", String(this.port), ...settings.flatMap((setting) => ["-c", setting])];
    const child = spawn("sh", ["-c", UNTIL_INPUT_ENDS, "sh", program("postgres"), ...flags], this.#options);
    this.#child = child;
    let output = "";
    await new Promise((resolve, reject) => {
      child.once("exit", () => reject(new Error(`PostgreSQL did not start: ${output}`)));
      child.stderr.on("data", (chunk) => {
        output += chunk;
        if (output.includes("ready to accept connections")) resolve(undefined);
      });
    });
  }

  /** Ends it at once, dropping its connections. */
  async stop(): Promise<void> {
    const child = this.#child;
    if (child?.exitCode !== null) return;
    child.stdin?.end();
    await once(child, "exit");
  }

  async close(): Promise<void> {
    await this.stop();
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
