// The thread on which detectors run, so that a slow one holds up no request.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { Answer } from "@/lib/store/engine";
import { type RemoteRead, remoteEngine } from "@/lib/store/remote-engine";
import { snapshotTaker } from "@/lib/store/snapshot";
import { Conversation } from "./messages";
import { evaluateWeek, type WeekRequest } from "./week";

const server: Conversation<RemoteRead, Answer<unknown>, WeekRequest> = new Conversation(
  parentPort as MessagePort,
  async (request) => evaluateWeek(await takeSnapshot(), request),
);
const takeSnapshot = snapshotTaker(remoteEngine((read) => server.ask(read), workerData.shards));
