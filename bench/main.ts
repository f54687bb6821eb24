import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { Argument, program } from "commander";
import { TestServer } from "@/tests/support/server";
import { type History, openHistory } from "./history";
import { rankMisses } from "./report";
import type { Bench } from "./suite";

const SUITES = readdirSync(join(import.meta.dirname, "suites")).map((file) => basename(file, ".ts"));

const options = program
  .name("npm run bench --")
  .description("Measures the production build over HTTP.")
  .addArgument(new Argument("[suites...]", "the suites to run; all by default").choices(SUITES))
  .option("--turns <count>", "turns in the 30 days of history", Number, 10_000_000)
  .option("--pods <count>", "pods that run at once; each day replaces them", Number, 2000)
  .option("--data <folder>", "keep the history in this folder, or use the one that it holds")
  .parse()
  .opts<{ turns: number; pods: number; data?: string }>();

const dataDir = options.data ? resolve(options.data) : mkdtempSync(join(tmpdir(), "turnlog-bench-"));
const emptyServers: TestServer[] = [];
let history: History | undefined;

const bench: Bench = {
  async history() {
    history ??= await openHistory(dataDir, { turns: options.turns, pods: options.pods });
    return history;
  },
  async emptyServer() {
    const server = await TestServer.start();
    emptyServers.push(server);
    return server;
  },
};

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`);
try {
  for (const name of program.args.length > 0 ? program.args : SUITES) {
    console.log(`\n${name}`);
    const suite: { run(bench: Bench): Promise<void> } = await import(`./suites/${name}.ts`);
    await suite.run(bench).finally(() => Promise.all(emptyServers.splice(0).map((server) => server.close())));
  }
  rankMisses();
} finally {
  await history?.server.close();
  if (!options.data) rmSync(dataDir, { recursive: true, force: true });
}
