import { isFailure } from "@/lib/failure";
import type { App } from "@/lib/server/app";
import { healthOf, RECORD_RESULTS } from "./health";

type Counts = Record<(typeof RECORD_RESULTS)[number], number>;

/** Times one post and counts its records. */
export async function countedIngest<Report extends Counts>(app: App, work: () => Promise<Report>): Promise<Report> {
  const { records, requests } = healthOf(app);
  const finish = requests.startTimer();
  try {
    const report = await work();
    for (const result of RECORD_RESULTS) records.inc({ result }, report[result]);
    finish({ result: "answered" });
    return report;
  } catch (error) {
    finish({ result: isFailure(error) && error.status < 500 ? "refused" : "unavailable" });
    throw error;
  }
}
