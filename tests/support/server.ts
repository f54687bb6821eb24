import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const ROOT = resolve(import.meta.dirname, "../..");
export const COMMAND = join(ROOT, "bin/turnlog.cjs");
export const ADMIN_KEY = "test-admin-key-0123456789";
export const INGEST_KEY = "test-ingest-key-0123456789";

export const ndjson = (records: Iterable<unknown>) => Array.from(records, (r) => JSON.stringify(r)).join("\n");

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as { port: number };
  await once(probe.close(), "close");
  return port;
}

interface Options {
  /** `serve` by default. */
  command?: "serve" | "demo";
  env?: Record<string, string>;
  /** A folder to use and keep, in place of a temporary one. */
  dataDir?: string;
  /** A program and arguments that go on to run the server. */
  prefix?: string[];
  /** An installed `turnlog`, in place of this checkout's. */
  program?: string;
}

type Query = string | Record<string, string> | string[][];

/** The built server in a process of its own. Run `npm run build` first. */
export class TestServer {
  readonly dataDir: string;
  output = "";
  #child: ReturnType<typeof spawn> | undefined;

  private constructor(
    readonly port: number,
    private readonly options: Options,
  ) {
    this.dataDir = options.dataDir ?? mkdtempSync(join(tmpdir(), "turnlog-test-"));
  }

  static async start(options: Options = {}): Promise<TestServer> {
    const server = new TestServer(await freePort(), options);
    await server.restart();
    return server;
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  get isRunning(): boolean {
    return this.#child?.exitCode === null && this.#child.signalCode === null;
  }

  /** Starts it on the same port and folder, stopping it first if need be. */
  async restart(): Promise<void> {
    await this.stop();
    const { command = "serve", prefix = [] } = this.options;
    const [program, ...rest] = [...prefix, this.options.program ?? COMMAND, command];
    const keys = { TURNLOG_ADMIN_KEY: ADMIN_KEY, TURNLOG_INGEST_KEY: INGEST_KEY };
    const env = {
      ...process.env,
      PORT: String(this.port),
      TURNLOG_DATA_DIR: this.dataDir,
      ...keys,
      ...this.options.env,
    };
    const child = spawn(program as string, rest, { env, stdio: ["ignore", "pipe", "pipe"] });
    this.#child = child;
    this.output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        this.output += chunk;
      });
    }
    let closed = false;
    child.once("close", () => {
      closed = true;
    });
    while (!this.output.includes("Turnlog is ready")) {
      if (closed) throw new Error(`The server did not start: ${this.output}`);
      await sleep(20);
    }
  }

  /** Resolves with the exit code. */
  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    const child = this.#child;
    if (child && this.isRunning) {
      child.kill(signal);
      await once(child, "exit");
    }
    return child?.exitCode ?? null;
  }

  /** Stops it and removes its temporary folder. */
  async close(): Promise<void> {
    await this.stop();
    if (!this.options.dataDir) rmSync(this.dataDir, { recursive: true, force: true });
  }

  /** As the admin, unless `key` says otherwise. */
  request(path: string, { key = ADMIN_KEY, ...init }: RequestInit & { key?: string | null } = {}): Promise<Response> {
    const headers = { ...(key && { authorization: `Bearer ${key}` }), ...init.headers };
    return fetch(this.url + path, { redirect: "manual", ...init, headers });
  }

  post(body: BodyInit, query: Query = "", headers: Record<string, string> = {}): Promise<Response> {
    return this.request(`/api/v1/turns?${new URLSearchParams(query)}`, {
      method: "POST",
      key: INGEST_KEY,
      body,
      headers,
    });
  }

  /** Sends records that must all be accepted. */
  async send(records: readonly unknown[], query: Query = ""): Promise<void> {
    const answer = await (await this.post(ndjson(records), query)).json();
    if (answer.accepted !== records.length) throw new Error(`Not all were accepted: ${JSON.stringify(answer)}`);
  }

  read(name: string, query: Query = "") {
    return this.#json(`/api/v1/${name}?${new URLSearchParams(query)}`, {});
  }

  write(method: string, name: string, value: unknown = {}) {
    return this.#json(`/api/v1/${name}`, { method, body: JSON.stringify(value) });
  }

  async #json(path: string, init: RequestInit): ReturnType<Response["json"]> {
    const response = await this.request(path, init);
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}\n${this.output}`);
    return response.json();
  }
}
