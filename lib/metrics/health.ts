import { Counter, collectDefaultMetrics, Histogram, Registry } from "prom-client";
import { type App, stateOf } from "@/lib/server/app";

export const RECORD_RESULTS = ["accepted", "skipped", "rejected"] as const;
const SEND_RESULTS = ["delivered", "retried", "failed"] as const;

/** What this process has done since it started. */
export interface Health {
  registry: Registry;
  records: Counter<"result">;
  requests: Histogram<"result">;
  sends: Counter<"result">;
}

/** promtool refuses these three, which are gauges named like counters. Their unsuffixed twins remain. */
const MISNAMED = ["nodejs_active_handles_total", "nodejs_active_requests_total", "nodejs_active_resources_total"];

function openHealth(): Health {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  for (const name of MISNAMED) registry.removeSingleMetric(name);
  const byResult = { labelNames: ["result"] as const, registers: [registry] };
  const records = new Counter({
    name: "turnlog_ingest_records_total",
    help: "Records posted to this process, by what became of them.",
    ...byResult,
  });
  const requests = new Histogram({
    name: "turnlog_ingest_request_duration_seconds",
    help: "Time to read and store a post. A refused one is bad or too large; an unavailable one should be sent again.",
    buckets: [0.005, 0.025, 0.1, 0.25, 1, 5, 30],
    ...byResult,
  });
  const sends = new Counter({
    name: "turnlog_alert_attempts_total",
    help: "Attempts by this process to deliver an alert, by result.",
    ...byResult,
  });
  // A series that first appears above zero hides its first rise from rate().
  for (const result of RECORD_RESULTS) records.inc({ result }, 0);
  for (const result of ["answered", "refused", "unavailable"]) requests.zero({ result });
  for (const result of SEND_RESULTS) sends.inc({ result }, 0);
  return { registry, records, requests, sends };
}

export function healthOf(app: App): Health {
  return stateOf(app, "health", openHealth);
}
