import { type JobStatus, STUCK_AFTER } from "@/lib/findings/episodes/job-status";
import { counted } from "@/lib/text/figures";
import { duration } from "@/lib/text/times";

/** What is wrong with the search for findings, as a clause, if anything is. */
export function describeTrouble({ error, stuck, detectors }: JobStatus): string | undefined {
  if (error !== null) return "The search for findings is failing";
  if (stuck) return `The search for findings has not finished a round in over ${duration(STUCK_AFTER)}`;
  const [first, ...others] = detectors.filter((run) => run.error !== null);
  if (!first) return undefined;
  return others.length === 0
    ? `The ${first.detector} detector is failing`
    : `${counted(others.length + 1, "detector")} are failing`;
}
