import { AsyncLocalStorage } from "node:async_hooks";
import { messageOf } from "@/lib/failure";
import type { Draft } from "@/lib/records/fields";
import { type Warn, withoutRepeats } from "@/lib/tap/warnings";
import { SECOND } from "@/lib/time/units";
import type { Flushed, Options, Turnlog } from "../index";
import { connect } from "./connection";
import { LABELS, mergeLabels, PLACE, RECORDS, readFields } from "./labels";
import { TurnMaker } from "./turns";
import { Watch } from "./watch";

const FLUSH_PATIENCE = 5 * SECOND;
/** A timer that is set for longer fires at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

const afterTheApp = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));

function makeWarn(onWarning: Warn = (message) => console.warn(`turnlog: ${message}`)): Warn {
  return withoutRepeats((message) => void Promise.try(onWarning, message).catch(() => undefined));
}

export function turnlog(options: Options): Turnlog {
  const { url, key, maxQueued, onWarning, fetch: send = globalThis.fetch, ...given } = options ?? {};
  const warn = makeWarn(onWarning);

  /** Whatever goes wrong in here, the app goes on. */
  function guard<Result>(consequence: string, work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      warn(`${consequence}. ${messageOf(error)}`);
    }
  }

  const outbox = guard("Nothing will be logged", () => connect({ url, key, maxQueued }, send, warn));
  const addLabels = (outer: Draft, labels: object): Draft =>
    guard("Labels were left out", () => mergeLabels(outer, readFields(labels, LABELS, warn))) ?? outer;
  const defaults = addLabels({}, given);
  const scopes = new AsyncLocalStorage<Draft>();
  const currentLabels = (): Draft => scopes.getStore() ?? defaults;
  const turnMaker = new TurnMaker();
  /** Settles once every call that has ended is in the outbox. They go in order, so a retry finds the try before it. */
  let queued: Promise<unknown> = Promise.resolve();

  function logCall(watch: Watch, labels: Draft): void {
    queued = Promise.all([queued, afterTheApp()])
      .then(async () => {
        for (const turn of turnMaker.make(await watch.read(), labels)) outbox?.add(turn);
      })
      .catch((error) => warn(`A call was not logged. ${messageOf(error)}`));
  }

  async function watchedFetch(...[input, init]: Parameters<typeof fetch>): Promise<Response> {
    const labels = currentLabels();
    const watch =
      outbox && guard("A call was not logged", () => Watch.start(input, init, warn, (ended) => logCall(ended, labels)));
    if (!watch) return send(input, init);
    try {
      return watch.answer(await send(input, init));
    } catch (error) {
      watch.fail(error);
      throw error;
    }
  }

  const makeLogger =
    (type: keyof typeof RECORDS) =>
    (record: object): void =>
      guard(`A ${type} record was not logged`, () => {
        const labels = currentLabels();
        const own = readFields(record, RECORDS[type], warn);
        const place = Object.entries(labels).filter(([name]) => name in PLACE && name in RECORDS[type]);
        const isAboutScope = type === "billing" && !["request_id", "turn_id", "user"].some((name) => name in record);
        const action = isAboutScope && { request_id: labels.request_id };
        outbox?.add({ type, id: crypto.randomUUID(), ts: Date.now(), ...Object.fromEntries(place), ...action, ...own });
      });

  async function flush(milliseconds?: number): Promise<Flushed> {
    // A call that the app has just aborted ends a moment later.
    await afterTheApp();
    await queued;
    const patience = typeof milliseconds === "number" && milliseconds >= 0 ? milliseconds : FLUSH_PATIENCE;
    const unsent = (await outbox?.drain(Math.min(patience, LONGEST_TIMER))) ?? 0;
    if (unsent > 0) warn(`Records still unsent after a flush: ${unsent}.`);
    return { unsent, dropped: outbox?.dropped ?? 0 };
  }

  return {
    fetch: watchedFetch,
    with: (labels, work) => scopes.run(addLabels(currentLabels(), labels), work),
    startup: makeLogger("startup"),
    config: makeLogger("config"),
    billing: makeLogger("billing"),
    compaction: makeLogger("compaction"),
    marker: makeLogger("marker"),
    flush,
  };
}
