import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { COMMAND, freePort, INGEST_KEY } from "./server";

/** Starts `turnlog` against the server at `url`. */
export function startCommand(url: string, words: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [COMMAND, ...words], {
    env: { ...process.env, TURNLOG_URL: url, TURNLOG_KEY: INGEST_KEY, ...env },
  });
  const run = { child, output: "", exited: once(child, "close").then(([code]) => code as number) };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      run.output += chunk;
    });
  }
  return run;
}

export async function startTap(turnlogUrl: string, upstream: string, ...words: string[]) {
  const port = await freePort();
  const run = startCommand(turnlogUrl, ["tap", "--upstream", upstream, "--port", String(port), ...words]);
  while (!run.output.includes("base URL")) {
    if (run.child.exitCode !== null) throw new Error(`The tap did not start: ${run.output}`);
    await sleep(20);
  }
  const stop = (): Promise<number> => {
    run.child.kill();
    return run.exited;
  };
  return Object.assign(run, { url: `http://127.0.0.1:${port}`, stop });
}
