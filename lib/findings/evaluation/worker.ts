// The thread on which detectors run, so that a slow one holds up no request.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { Answer } from "@/lib/store/engine";
import { inLane, LANE_SESSIONS } from "@/lib/store/lanes";
import { type RemoteRead, remoteEngine } from "@/lib/store/remote-engine";
import { SessionPool } from "@/lib/store/session-pool";
import { snapshotTaker } from "@/lib/store/snapshot";
import type { Evaluation } from "./evaluate";
import { Conversation } from "./messages";
import { evaluateWeek, type WeekRequest } from "./week";

/** Other reads wait for it, since both want the same cores. */
let urgentLook: Promise<unknown> = Promise.resolve();

function judge(request: WeekRequest): Promise<Evaluation> {
  const evaluation = inLane(request.told ? "urgent" : "background", async () =>
    evaluateWeek(await takeSnapshot(), request),
  );
  if (request.told) urgentLook = Promise.allSettled([evaluation]);
  return evaluation;
}

const server = new Conversation<RemoteRead, Answer<unknown>, WeekRequest>(parentPort as MessagePort, judge);

// Reads queue here and not in the engine, where they could no longer give way.
const turns = new SessionPool(Array.from({ length: LANE_SESSIONS.background }, () => server));

function ask(read: RemoteRead): Promise<Answer<unknown>> {
  if (read.lane !== "background") return server.ask(read);
  return turns.use(() => urgentLook.then(() => server.ask(read)));
}

const takeSnapshot = snapshotTaker(remoteEngine(ask, workerData.shards));
