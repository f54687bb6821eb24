import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "@/lib/failure";
import { TestServer } from "@/tests/support/server";
import { fetchWhole } from "../measure";
import { report } from "../report";
import { Ledger, reportFaults } from "./ledger";

const MIB = 2 ** 20;
const DISK_BYTES = 128 * MIB;
const MOST_POSTS = 2000;
const WHILE_FULL = ["/api/v1/cost", "/api/v1/status", "/api/v1/backup", "/", "/settings/status"];

interface SmallDisk {
  folder: string;
  /** Runs a program where the disk is mounted. */
  prefix: string[];
  /** Takes up all the space but `spare` bytes. */
  fill(spare: number): void;
  free(): void;
  close(): void;
}

/** A tmpfs in a mount namespace of its own, which needs Linux but not root, and goes with the process that holds it. */
async function smallDisk(): Promise<SmallDisk> {
  const folder = mkdtempSync(join(tmpdir(), "turnlog-disk-"));
  const mount = `mount -t tmpfs -o size=${DISK_BYTES} tmpfs "$0" && echo mounted && exec cat`;
  const holder = spawn("unshare", ["--map-root-user", "--mount", "sh", "-c", mount, folder]);
  await Promise.race([once(holder.stdout, "data"), once(holder, "exit")]);
  if (holder.exitCode !== null) throw new Error("The full-disk run needs user namespaces, which unshare was refused");
  const enter = ["--target", String(holder.pid), "--user", "--mount", "--preserve-credentials"];
  const ballast = join(folder, "ballast");
  return {
    folder,
    prefix: ["nsenter", ...enter],
    fill(spare) {
      spawnSync("nsenter", [...enter, "sh", "-c", `head -c ${DISK_BYTES} /dev/zero >> "$0"`, ballast]);
      execFileSync("nsenter", [...enter, "truncate", "--size", `-${spare}`, ballast]);
    },
    free: () => void execFileSync("nsenter", [...enter, "rm", ballast]),
    close() {
      holder.stdin.end();
      rmSync(folder, { recursive: true });
    },
  };
}

/** Posts until the disk is full, and says what is wrong with the refusal, if anything. */
async function postUntilRefused(ledger: Ledger): Promise<string[]> {
  for (let posts = 0; posts < MOST_POSTS; posts += 4) {
    const answers = await Promise.all([1, 2, 3, 4].map(() => ledger.post()));
    if (answers.includes(undefined)) return ["a post got no answer"];
    const refusal = answers.find((answer) => !answer?.ok);
    if (!refusal) continue;
    const text = await refusal.text();
    const isClear = refusal.status === 503 && refusal.headers.has("retry-after") && text.includes("disk is full");
    return isClear ? [] : [`${refusal.status} ${text}`];
  }
  return ["no post was refused"];
}

async function failuresOf(tries: Record<string, () => Promise<unknown>>): Promise<string[]> {
  const failures: string[] = [];
  for (const [name, attempt] of Object.entries(tries)) {
    await attempt().catch((error: unknown) => failures.push(`${name}: ${messageOf(error).slice(0, 200)}`));
  }
  return failures;
}

async function exercise(server: TestServer, disk: SmallDisk): Promise<void> {
  const ledger = new Ledger(server, 1000);
  for (let posts = 0; posts < 30; posts++) await ledger.post();
  // The last bytes are taken by the server's own writes, so some fail half-way.
  disk.fill(4 * MIB);
  const unclear = await postUntilRefused(ledger);
  disk.fill(0);
  unclear.push(...(await postUntilRefused(ledger)));
  reportFaults("A full disk: refusals that are not a clear 503", unclear.length, "", unclear.join("; "));

  const reads = Object.fromEntries(WHILE_FULL.map((path) => [path, () => fetchWhole(server, path)]));
  const failures = await failuresOf({ ...reads, restart: () => server.stop("SIGKILL").then(() => server.restart()) });
  report(
    "  Reads, a backup and a restart that fail meanwhile",
    failures.length,
    "",
    { atMost: 0 },
    failures.join("; "),
  );

  // Once space returns, writes must resume with no restart.
  disk.free();
  if (failures.some((failure) => failure.startsWith("restart"))) await server.restart();
  disk.fill(0);
  await postUntilRefused(ledger);
  disk.free();
  await ledger.settle();
  await ledger.reportAudit();
}

export async function fillTheDisk(): Promise<void> {
  const disk = await smallDisk();
  try {
    const server = await TestServer.start({ dataDir: join(disk.folder, "data"), prefix: disk.prefix });
    await exercise(server, disk).finally(() => server.close());
  } finally {
    disk.close();
  }
}
