import { Worker } from "node:worker_threads";
import { Failure } from "@/lib/failure";
import type { Engine } from "@/lib/store/engine";
import { answerRemoteRead, type RemoteRead } from "@/lib/store/remote-engine";
import type { Evaluation } from "./evaluate";
import { Conversation } from "./messages";
import type { WeekEvaluator, WeekRequest } from "./week";

/** Judges weeks on the thread that `script` starts. If that thread dies, the next week starts another. */
export function evaluatorInWorker(engine: Engine, script: string): WeekEvaluator {
  let current: Conversation<WeekRequest, Evaluation, RemoteRead> | undefined;

  function start(): NonNullable<typeof current> {
    const worker = new Worker(script, { workerData: { shards: engine.cluster?.shards.length } });
    const conversation: typeof current = new Conversation(worker, (read) => answerRemoteRead(engine, read));
    let cause: unknown;
    worker.on("error", (error) => {
      cause = error;
    });
    worker.on("exit", () => {
      current = undefined;
      conversation.end(new Failure(503, "The search for findings stopped before it was done.", { cause }));
    });
    worker.unref();
    return conversation;
  }

  return (request) => {
    current ??= start();
    return current.ask(request);
  };
}
