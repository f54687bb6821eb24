import { DAY, HOUR, MINUTE, type Span } from "@/lib/time/units";
import { arrivals } from "../arrivals";
import { Random } from "../random";
import { marker, type Simulated } from "../simulated";
import { CODE_AGENT } from "./code-agent";
import { SEARCH } from "./search";
import { SUPPORT_CHAT } from "./support-chat";
import { TRANSLATOR } from "./translator";
import type { Deployment, Workload } from "./workload";

function* recordsOf(workload: Workload, span: Span, turnsPerDay: number, seed: number): Generator<Simulated> {
  const { service } = workload;
  const random = new Random(seed, service, span.from);
  const releaseEvery = 2 * DAY + random.between(1, 40) * HOUR;
  const major = random.between(1, 4);

  for (let release = 0, from = span.from; from < span.to; release++, from += releaseEvery) {
    const version = `${major}.${10 + release}.0`;
    const fleet = Array.from({ length: workload.instances }, (_, index): Deployment => {
      return { env: "prod", service, instance: `${service}-${index + 1}`, version };
    });
    if (release > 0) yield marker(from - MINUTE, `Deploy ${service} ${version}`, { service });
    for (const deployment of fleet) {
      for (const declared of workload.declares) yield { type: "startup", ts: from, ...deployment, ...declared };
    }
    const running = { from, to: Math.min(from + releaseEvery, span.to) };
    for (const start of arrivals(random, running, (turnsPerDay * workload.share) / workload.turnsPerEpisode)) {
      for (const record of workload.episode(random, start, random.pick(fleet))) if (record.ts < span.to) yield record;
    }
  }
}

/** Traffic with nothing wrong in it, though much of it looks like a fault at first sight. It is not in time order. */
export function* healthyRecords(span: Span, turnsPerDay: number, seed: number): Generator<Simulated> {
  for (const workload of [SUPPORT_CHAT, CODE_AGENT, SEARCH, TRANSLATOR]) {
    yield* recordsOf(workload, span, turnsPerDay, seed);
  }
}
