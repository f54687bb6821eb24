import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { INGEST_KEY, ROOT } from "../support/server";
import type { Call } from "./calls";
import { type Served, startStandIn } from "./provider/stand-in";
import type { Labels, Place, Sender } from "./sender";

export interface Job {
  file: string;
  place: Place;
  calls: Call[];
}

/** One call as the app saw it. The times are in epoch milliseconds. */
export interface Sent {
  labels: Labels;
  from: number;
  to: number;
}

export interface Made extends Sent, Served {
  call: Call;
}

const FOLDER = join(import.meta.dirname, "senders");

export const SENDERS: (Sender & { name: string; file: string })[] = await Promise.all(
  readdirSync(FOLDER)
    .map((name) => name.replace(/\.ts$/, ""))
    .sort()
    .map(async (name) => {
      const file = join(FOLDER, `${name}.ts`);
      return { ...(await import(file)).default, name, file };
    }),
);

/** Has a sender make the calls to a fresh stand-in, and report them to Turnlog as `service`. */
export async function runSender(
  sender: (typeof SENDERS)[number],
  calls: Call[],
  { turnlogUrl, service, setup }: { turnlogUrl: string; service: string; setup: string },
): Promise<Made[]> {
  const standIn = await startStandIn();
  try {
    const place = { providerUrl: standIn.url, turnlogUrl, key: INGEST_KEY, service };
    const job: Job = { file: sender.file, place, calls };
    // Nothing is inherited, so no key, proxy or tracing switch of the machine's can reach a package.
    const env = { ...sender.channel.setups?.[setup](place), ...sender.env };
    const words = ["--import=tsx", join(import.meta.dirname, "app.ts"), JSON.stringify(job)];
    const { stdout, stderr } = await promisify(execFile)(process.execPath, words, { cwd: ROOT, env, timeout: 110_000 });
    if (stderr) throw new Error(`${sender.name} complained: ${stderr}`);
    const sent: Sent[] = JSON.parse(stdout);
    return calls.map((call, index) => {
      if (!standIn.served.has(call.name)) throw new Error(`${sender.name} never made the call ${call.name}.`);
      return { call, ...sent[index], ...standIn.served.get(call.name) };
    });
  } finally {
    await standIn.close();
  }
}
