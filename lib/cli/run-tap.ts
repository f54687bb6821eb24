import { spellingOf } from "@/lib/records/fields";
import { listenOn, stopSignal } from "@/lib/server/listen";
import { Outbox } from "@/lib/tap/outbox";
import { providerAt } from "@/lib/tap/provider-name";
import { createTap } from "@/lib/tap/tap";
import { withoutRepeats } from "@/lib/tap/warnings";
import { counted } from "@/lib/text/figures";
import { SECOND } from "@/lib/time/units";
import { Client } from "./client";
import { postTurns } from "./post-turns";

interface TapOptions {
  upstream: URL;
  port: number;
  service: string;
  set?: string[][];
}

const HOST = "127.0.0.1";
const MOST_WAITING = 100_000;
const LAST_WAIT = 3 * SECOND;

export async function runTap({ upstream, port, service, set = [] }: TapOptions): Promise<void> {
  const client = new Client();
  const query = new URLSearchParams({ provider: providerAt(upstream), ...Object.fromEntries(set), service });
  const warn = withoutRepeats((message) => process.stderr.write(`turnlog tap: ${message}\n`));
  async function post(lines: string): Promise<void> {
    const complaint = await postTurns(client, query, lines);
    if (complaint) warn(complaint);
  }

  const outbox = new Outbox(post, warn, MOST_WAITING);
  // A provider or user that `--set` names outranks the one that a gateway or a request gives.
  const fields = set.map(([name = ""]) => spellingOf(name)?.field);
  const named = Object.fromEntries(
    fields.filter((field) => field === "provider" || field === "user").map((field) => [field, undefined]),
  );
  let recorded: Promise<unknown> = Promise.resolve();
  function record(call: Promise<object[]>): void {
    const added = call.then((turns) => {
      for (const turn of turns) outbox.add({ ...turn, ...named });
    });
    recorded = Promise.all([recorded, added]).then(() => undefined);
  }
  const tap = createTap(upstream, record, warn);
  const close = await listenOn(tap, HOST, port, "--port");
  process.stdout.write(
    `Use http://${HOST}:${port} as the agent's base URL. Calls go to ${upstream.origin}, and turns to ${client.url}.\n`,
  );
  // An empty post shows a wrong key or field now, not after the first call.
  post("").catch((error: Error) => warn(error.message));

  await stopSignal();
  await close();
  await recorded;
  const unsent = await outbox.drain(LAST_WAIT);
  if (unsent > 0) throw new Error(`${counted(unsent, "turn")} could not be sent.`);
  process.exit(0);
}
