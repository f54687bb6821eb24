import type { JsonObject } from "@/lib/records/types";
import type { Random } from "../random";
import type { Simulated } from "../simulated";

/** Where an episode runs. */
export interface Deployment {
  env: string;
  service: string;
  instance: string;
  version: string;
}

/** One well-behaved service. */
export interface Workload {
  service: string;
  instances: number;
  /** Its part of all turns. */
  share: number;
  turnsPerEpisode: number;
  /** The startup lines that each instance writes. */
  declares: readonly JsonObject[];
  /** One conversation or job. */
  episode(random: Random, start: number, deployment: Deployment): Iterable<Simulated>;
}
