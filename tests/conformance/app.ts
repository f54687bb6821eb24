// One sender's process. It makes the calls that it is given, and prints what became of each.
import { Socket } from "node:net";
import type { Call } from "./calls";
import type { Job, Sent } from "./run-sender";
import type { App, Sender } from "./sender";

/** Whatever a package's defaults are, it reaches only this machine's own test servers. */
function refuseOtherHosts(): void {
  const { connect } = Socket.prototype;
  Socket.prototype.connect = function (...words) {
    const { host } = words.flat()[0];
    if (host === "127.0.0.1") return connect.apply(this, words);
    console.error(`A package tried to reach ${host}.`);
    throw new Error("Only 127.0.0.1 may be reached.");
  };
}

/** An aborted call is left once its text has come, or, with no stream, once the stand-in has the request. */
async function make(app: App, call: Call, providerUrl: string): Promise<Sent> {
  const controller = new AbortController();
  const aborts = call.kind === "aborted";
  if (aborts && !call.streamed) fetch(`${providerUrl}/arrived?call=${call.name}`).then(() => controller.abort());
  const onEvent = (event: unknown): void => {
    if (aborts && JSON.stringify(event).includes(call.reply.text)) controller.abort();
  };
  const from = Date.now();
  const labels = await app.send(call, { signal: controller.signal, onEvent });
  return { labels, from, to: Date.now() };
}

refuseOtherHosts();
const { file, place, calls }: Job = JSON.parse(process.argv[2]);
const sender: Sender = (await import(file)).default;
const app = await sender.channel.start(place);
const sent: Sent[] = [];
try {
  for (const call of calls) sent.push(await make(app, call, place.providerUrl));
} finally {
  await app.stop?.();
}
console.log(JSON.stringify(sent));
